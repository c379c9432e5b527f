#pragma once

#include "gpusort/stats.hpp"
#include "job/job.hpp"
#include "run/journal.hpp"

namespace gpusort {

/// Makes one attempt at a sort. It goes on from what `journal` has recorded.
[[nodiscard]] Stats attempt_sort(const FileRequest& request, Journal& journal);

/// Returns what `attempt_sort` would do.
[[nodiscard]] Forecast forecast_sort(const FileRequest& request);

}  // namespace gpusort
