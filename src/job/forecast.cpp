#include "job/forecast.hpp"

#include "job/cpu_retry.hpp"

namespace gpusort {

Workload workload_to_forecast(Source& source, const Options& options) {
  Workload workload = source.measure();
  if (options.input_size()) {
    workload.input_bytes = options.input_size();
    workload.size_is_certain = true;
  }
  return workload;
}

Plan plan_to_forecast(Job& job) {
  return retry_on_cpu(job.options, [&] { return prepare(job); });
}

Forecast forecast_of(const Source& source, const Job& job, const Plan& plan) {
  return {.format = source.layout().describe(),
          .backend = plan.on_gpu() ? "gpu" : "cpu",
          .threads = plan.budget.threads,
          .host_bytes = plan.host_bytes() + plan.budget.lent_bytes,
          .gpu_bytes =
              plan.gpu_bytes() + plan.budget.verifier_gpu_bytes + plan.budget.encoder_gpu_bytes,
          .batch_bytes = plan.batch_bytes,
          .block_bytes = plan.block_bytes,
          .temp_dirs = job.temp_dirs,
          .input_bytes = job.workload.input_bytes,
          .details = source.details()};
}

void add_merge(Forecast& forecast, const MergeForecast& merge) {
  forecast.runs = merge.runs;
  forecast.merge_passes = merge.passes;
  forecast.window_bytes = merge.window_bytes;
}

}  // namespace gpusort
