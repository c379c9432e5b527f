// The jobs of the two steps that sort. The steps and their forecast both plan from these.
#pragma once

#include <string>

#include "job/job.hpp"

namespace gpusort {

/// The budget of a task. Its runs all go to disk, in a form that any other budget can read.
[[nodiscard]] Budget task_budget(const Options& options);

/// The job that forms runs of `share`, one of `parts` shares, in `work_dir`.
[[nodiscard]] Job runs_job(const FileRequest& request, const Source& source, const Budget& budget,
                           const std::string& work_dir, Workload share, u64 parts);

/// The memory in which a task keeps the indexes that it has read.
[[nodiscard]] u64 index_cache_bytes(const Budget& budget);

/// The job that merges a slice of size `bytes`, whose records are like those of `whole`.
[[nodiscard]] Job slice_job(const FileRequest& request, const Source& source, const Budget& budget,
                            const std::string& work_dir, Workload whole, u64 bytes);

}  // namespace gpusort
