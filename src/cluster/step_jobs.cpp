#include "cluster/step_jobs.hpp"

#include "job/budget.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

Budget task_budget(const Options& options) {
  Budget budget = host_budget(options);
  budget.run_memory = 0;
  budget.keeps_runs = true;
  return budget;
}

Job runs_job(const FileRequest& request, const Source& source, const Budget& budget,
             const std::string& work_dir, Workload share, u64 parts) {
  share.parts = parts;
  Job job = reading_job(request.options, source, budget, {work_dir});
  set_workload(job, source, share, share.input_bytes.value_or(0), std::nullopt);
  return job;
}

u64 index_cache_bytes(const Budget& budget) {
  return std::min(budget.host_bytes / tuning::kHeaderShare, tuning::kMaxIndexCacheBytes);
}

Job slice_job(const FileRequest& request, const Source& source, const Budget& budget,
              const std::string& work_dir, Workload whole, u64 bytes) {
  whole.input_bytes = bytes;
  whole.size_is_certain = false;  // A slice is never one batch.
  Job job = writing_job(request.options, source, budget, temp_folders(request.options, work_dir),
                        request.output);
  job.side_bytes += index_cache_bytes(budget);
  const std::optional<NamePattern> names = split_names_of(request);
  set_workload(job, source, whole, bytes,
               names                           ? names->existing_folder()
               : request.output.ends_with('/') ? request.output
                                               : work_dir);
  return job;
}

}  // namespace gpusort
