#pragma once

#include "gpusort/stats.hpp"
#include "job/job.hpp"

namespace gpusort {

/// Does a sort whose options name a resume folder: from the start, or from what that folder
/// records. Throws if the folder belongs to another sort.
[[nodiscard]] Stats sort_resumably(const FileRequest& request);

}  // namespace gpusort
