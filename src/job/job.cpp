#include "job/job.hpp"

#include <algorithm>

#include "job/budget.hpp"
#include "output/result_sink.hpp"
#include "plan/memory_claim.hpp"

namespace gpusort {

Job reading_job(const Options& options, const Source& source, const Budget& budget,
                std::vector<std::string> temp_dirs) {
  return {.options = options,
          .schema = source.schema(),
          .budget = budget,
          .temp_dirs = std::move(temp_dirs),
          .side_bytes = source.inputs().decoder_bytes() + source.list_bytes(),
          .held_bytes = source.held_bytes()};
}

Job writing_job(const Options& options, const Source& source, const Budget& budget,
                std::vector<std::string> temp_dirs, const std::string& path) {
  Job job = reading_job(options, source, budget, std::move(temp_dirs));
  job.side_bytes += result_sink_bytes(source, path, budget);
  return job;
}

void set_workload(Job& job, const Source& source, const Workload& workload, u64 file_bytes,
                  const std::optional<std::string>& output_folder) {
  job.workload = workload;
  job.held_bytes = source.held_bytes();  // Measuring may have read ahead.
  const bool is_on_tmpfs = (output_folder && is_in_memory(*output_folder)) ||
                           std::ranges::any_of(job.temp_dirs, is_in_memory);
  job.tmpfs_bytes = is_on_tmpfs ? file_bytes : 0;
}

Budget working_budget(const Job& job) {
  Budget budget = job.budget;
  budget.lend(job.side_bytes);
  if (job.options.verify()) budget.lend(Verifier::memory_bytes(job.schema, budget.host_bytes));
  if (job.tmpfs_bytes > 0 && !job.options.memory()) {
    budget.host_bytes = std::min(budget.host_bytes, budget.claim->host_bytes(job.tmpfs_bytes));
    budget.threads = usable_threads(budget.host_bytes, budget.threads);
  }
  budget.held_bytes = job.held_bytes;
  return budget;
}

bool wants_gpu(const Job& job) {
  const BackendChoice choice = job.options.backend();
  return choice == BackendChoice::kGpu || (choice == BackendChoice::kAuto &&
                                           gpu_pays_off(job.workload, working_budget(job).threads));
}

Plan prepare(const Job& job, u64 read_ahead) {
  Budget budget = working_budget(job);
  if (wants_gpu(job)) {
    budget = with_gpus(job.options, budget, job.workload, read_ahead);
  } else {
    // With a GPU there is no need: runs use this memory only after the read-ahead has freed it.
    budget.held_bytes += read_ahead;
  }
  return make_plan(budget, job.workload);
}

}  // namespace gpusort
