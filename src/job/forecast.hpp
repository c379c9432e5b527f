// The pieces of a Forecast.
#pragma once

#include "gpusort/stats.hpp"
#include "input/source.hpp"
#include "plan/merge_plan.hpp"

namespace gpusort {

/// As Source::measure, but for the size that the options may state.
[[nodiscard]] Workload workload_to_forecast(Source& source, const Options& options);

/// All but what concerns runs.
[[nodiscard]] Forecast forecast_of(const Source& source, const Plan& plan, const Workload& workload,
                                   std::vector<std::string> temp_dirs);

void add_merge(Forecast& forecast, const MergeForecast& merge);

}  // namespace gpusort
