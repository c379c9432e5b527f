#include "cluster/slice_merge.hpp"

#include "base/notes.hpp"
#include "cluster/step_jobs.hpp"
#include "gpusort/text.hpp"
#include "job/space_check.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

SliceMerge::SliceMerge(Task& task, ClusterSort::Part part, const std::vector<PartReceipt>& parts,
                       const std::string& folder, const Budget& budget, Io& io)
    : source_(task.open_source(budget)), store_(index_cache_bytes(budget)) {
  for (u64 i = 0; i < parts.size(); ++i) {
    const auto path = [&](const char* suffix) {
      return task.folder().path(part_receipt(i).file(parts[i].attempt, suffix));
    };
    store_.add(path(kDataSuffix), path(kIndexSuffix), parts[i].runs);
  }
  slice_ = find_slice(store_.runs(), part.index, part.count, source_->schema().slice.descending);

  // The blocks at the slice's cuts also hold records of other slices.
  const FileRequest& request = task.request();
  const RunTotals totals = totals_of(slice_.runs);
  const u64 bytes = totals.total.bytes - std::min(totals.total.bytes, 2 * totals.edges.bytes);
  const Workload workload = source_->measure();
  const SpaceCheck space(*source_, workload, request.output, request.options,
                         source_->schema().output_bytes(totals.total.records, bytes));
  check_space(std::array{space.result_in(folder, kStepRemedy)}, notes_to(request.options));

  job_ = std::make_unique<Job>(
      slice_job(request, *source_, budget, task.folder().path(), workload, totals.total.bytes));
  execution_ = Execution::start(*job_, {io, host_memory_, journal_, origins_});
  const u64 window =
      std::min(totals.total.bytes / tuning::kWindowShare, execution_->plan().batch_bytes);
  if (window >= slice_.runs.size() * kMinDirectBytes) store_.expect_large_reads();
  execution_->session().spill.attach(store_);
  execution_->pipeline().finish_with(slice_);
}

Stats naming_damaged_runs(const WorkFolder& folder, const std::vector<PartReceipt>& parts,
                          const std::function<Stats()>& merging) {
  try {
    return merging();
  } catch (const FileError& failure) {
    for (u64 i = 0; i < parts.size(); ++i) {
      for (const char* suffix : {kDataSuffix, kIndexSuffix}) {
        if (failure.name() != folder.path(part_receipt(i).file(parts[i].attempt, suffix))) continue;
        throw Error(failure.code(), cause_of(failure),
                    "if it stays so, remove " + printable(folder.path(part_receipt(i).name)) +
                        " and run the steps again");
      }
    }
    throw;
  }
}

}  // namespace gpusort
