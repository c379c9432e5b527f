#include "job/forecast.hpp"

#include "gpusort/files.hpp"
#include "io/output_file.hpp"
#include "job/resources.hpp"
#include "output/result_sink.hpp"

namespace gpusort {

Workload workload_to_forecast(Source& source, const Options& options) {
  Workload workload = source.measure();
  if (options.input_size()) {
    workload.input_bytes = options.input_size();
    workload.size_is_certain = true;
  }
  return workload;
}

Forecast forecast_of(const Source& source, const Plan& plan, const Workload& workload,
                     std::vector<std::string> temp_dirs) {
  return {.format = source.layout().describe(),
          .backend = plan.on_gpu() ? "gpu" : "cpu",
          .threads = plan.budget.threads,
          .host_bytes = plan.host_bytes() + plan.budget.lent_bytes,
          .gpu_bytes = plan.gpu_bytes(),
          .batch_bytes = plan.batch_bytes,
          .block_bytes = plan.block_bytes,
          .temp_dirs = std::move(temp_dirs),
          .input_bytes = workload.input_bytes};
}

void add_merge(Forecast& forecast, const MergeForecast& merge) {
  forecast.runs = merge.runs;
  forecast.merge_passes = merge.passes;
  forecast.window_bytes = merge.window_bytes;
}

Forecast forecast_files(const std::vector<std::string>& inputs, const std::string& output,
                        const Layout& layout, const Options& options) {
  Budget budget = host_budget(options);
  Source source(inputs, output, layout, options, budget);
  budget = budget_beside_files(budget, source, output, options);
  const Workload workload = workload_to_forecast(source, options);
  budget.held_bytes = source.held_bytes();
  const Plan plan = choose_plan(options, budget, workload);

  Forecast forecast =
      forecast_of(source, plan, workload, temp_folders(options, output_folder(output)));
  if (workload.input_bytes) {
    add_merge(forecast, forecast_merge(plan, workload.sample, *workload.input_bytes));
    const u64 run_bytes = forecast.runs > 0 ? *workload.input_bytes : 0;
    forecast.run_memory_bytes = std::min(run_bytes, plan.tier_bytes);
    forecast.temp_bytes = run_bytes - forecast.run_memory_bytes;
  }
  return forecast;
}

}  // namespace gpusort
