#include "api/destination.hpp"
#include "api/resources.hpp"
#include "api/source.hpp"
#include "gpusort/files.hpp"
#include "io/output_file.hpp"
#include "plan/merge_plan.hpp"

namespace gpusort {

Forecast forecast_files(const std::vector<std::string>& inputs, const std::string& output,
                        const Layout& layout, const Options& options) {
  Budget budget = host_budget(options);
  Source source(inputs, output, layout, options, budget);
  budget = budget_beside_files(budget, source, output, options);
  Workload workload = source.measure();
  budget.held_bytes = source.held_bytes();
  if (options.input_size()) {
    workload.input_bytes = options.input_size();
    workload.size_is_certain = true;
  }
  const Plan plan = choose_plan(options, budget, workload);

  Forecast forecast{.format = source.layout().describe(),
                    .backend = plan.on_gpu() ? "gpu" : "cpu",
                    .threads = budget.threads,
                    .host_bytes = plan.host_bytes() + budget.lent_bytes,
                    .gpu_bytes = plan.gpu_bytes(),
                    .batch_bytes = plan.batch_bytes,
                    .block_bytes = plan.block_bytes,
                    .temp_dirs = temp_folders(options, output_folder(output)),
                    .input_bytes = workload.input_bytes};
  if (workload.input_bytes) {
    const MergeForecast merge = forecast_merge(plan, workload.sample, *workload.input_bytes);
    forecast.runs = merge.runs;
    forecast.merge_passes = merge.passes;
    forecast.window_bytes = merge.window_bytes;
    const u64 run_bytes = merge.runs > 0 ? *workload.input_bytes : 0;
    forecast.run_memory_bytes = std::min(run_bytes, plan.tier_bytes);
    forecast.temp_bytes = run_bytes - forecast.run_memory_bytes;
  }
  return forecast;
}

}  // namespace gpusort
