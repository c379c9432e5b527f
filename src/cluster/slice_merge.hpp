#pragma once

#include <memory>
#include <vector>

#include "cluster/task.hpp"
#include "job/execution.hpp"
#include "run/shared_store.hpp"

namespace gpusort {

/// A pipeline whose result is one slice of all tasks' runs.
class SliceMerge {
 public:
  /// Finds the slice, and checks that `folder` has room for it. `budget` is a `task_budget`. The
  /// references must outlive it.
  SliceMerge(Task& task, ClusterSort::Part part, const std::vector<PartReceipt>& parts,
             const std::string& folder, const Budget& budget, Io& io);

  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] const Slice& slice() const { return slice_; }
  [[nodiscard]] const std::string& temp_dir() const { return job_->temp_dirs.front(); }
  /// Its pipeline has finished, and may be pulled.
  [[nodiscard]] Execution& execution() { return *execution_; }

 private:
  const std::vector<Origin> origins_;  // Empty, since it reads no input.
  const std::unique_ptr<Source> source_;
  SharedStore store_;
  Slice slice_;
  MemoryMeter host_memory_;
  Journal journal_;  // Records nothing, since an interrupted slice is merged again from its start.
  std::unique_ptr<Job> job_;
  std::unique_ptr<Execution> execution_;
};

/// Calls `merging`. If that fails on a file of runs, the error says how to make them again.
[[nodiscard]] Stats naming_damaged_runs(const WorkFolder& folder,
                                        const std::vector<PartReceipt>& parts,
                                        const std::function<Stats()>& merging);

}  // namespace gpusort
