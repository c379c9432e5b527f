// Helpers that build a Forecast.
#pragma once

#include "gpusort/stats.hpp"
#include "job/job.hpp"
#include "plan/merge_plan.hpp"

namespace gpusort {

/// As Source::measure, but the size that the options may state stands in for that of the inputs.
[[nodiscard]] Workload workload_to_forecast(Source& source, const Options& options);

/// The plan that `Execution::start` would follow.
[[nodiscard]] Plan plan_to_forecast(Job& job);

/// Fills in a Forecast, except for the fields about runs and their merge.
[[nodiscard]] Forecast forecast_of(const Source& source, const Job& job, const Plan& plan);

void add_merge(Forecast& forecast, const MergeForecast& merge);

}  // namespace gpusort
