// A scheduler does not run again the tasks that were done for an outdated sort, so later steps do.
#include "cluster/task.hpp"

namespace gpusort {

void catch_up_on_runs(Task& task, u64 first) {
  if (!task.folder().replaced()) return;
  const u64 parts = task.sort().parts;
  for (u64 i = 0; i < parts; ++i) {
    const u64 part = (first + i) % parts;
    if (!task.folder().find(part_receipt(part))) std::ignore = run_runs_step(task, {part, parts});
  }
}

void catch_up_on_slices(Task& task) {
  const std::optional<WorkFolder> earlier = task.folder().replaced();
  const std::optional<SlicingReceipt> slicing =
      earlier ? earlier->find(slicing_receipt()) : std::nullopt;
  if (!slicing) return;
  catch_up_on_runs(task, 0);
  const u64 slices = task.folder().find(slicing_receipt()).value_or(*slicing).slices;
  for (u64 i = 0; i < slices; ++i) std::ignore = run_merge_step(task, {i, slices});
}

}  // namespace gpusort
