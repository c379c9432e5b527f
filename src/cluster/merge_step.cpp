// The second step: what lies between two cuts of all runs ─▶ a slice of the result.
#include "base/machine.hpp"
#include "cluster/slice_merge.hpp"
#include "cluster/step_jobs.hpp"
#include "io/draft_file.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

class MergeStep {
 public:
  MergeStep(Task& task, ClusterSort::Part part, const std::vector<PartReceipt>& parts)
      : task_(task),
        options_(task.request().options),
        part_(part),
        budget_(task_budget(options_)),
        io_(options_.io(), budget_.threads, clock_),
        merge_(task, part, parts, task.slice_folder(), budget_, io_),
        receipt_{.attempt = draw_token(),
                 .counts = idle_stats(),
                 .runs_hash = hash_of_runs(parts),
                 .begin = merge_.slice().begin,
                 .end = merge_.slice().end} {}

  Stats run() {
    DraftFile draft(task_.slice_folder(), task_.part_folder() ? 0666 : 0600);
    write(draft.file());
    const std::string path = task_.slice_path(part_.index, receipt_.attempt);
    auto busy = clock_.busy(Stage::kWrite);
    draft.link_as(path, options_.sync());
    receipt_.modified = modified_at(draft.file().status());
    if (options_.sync()) sync_folder(task_.slice_folder() + "/..");
    if (task_.folder().propose(slice_receipt(part_.index), receipt_).attempt != receipt_.attempt)
      remove_file(path);
    busy.reset();

    clock_.end_phase("output");
    clock_.report(receipt_.counts);
    return std::move(receipt_.counts);
  }

 private:
  void write(File& file) {
    Execution& execution = merge_.execution();
    const Portion portion = task_.part_folder() ? Portion::kPart : Portion::kBare;
    ResultSink result({.file = file, .is_summed = true, .portion = portion}, task_.request().output,
                      merge_.temp_dir(), merge_.source(), options_, budget_, io_);
    result.follow(execution.plan());
    const u64 bytes = execution.write_to(result.sink(), result.header());
    execution.report(receipt_.counts);
    result.report(receipt_.counts);
    receipt_.counts.bytes_out = result.conclude(receipt_.counts.records_out, bytes);
    receipt_.checksum = result.checksum().value();
    receipt_.dropped_hash = execution.session().dropped_hash;
    if (Verifier* verifier = result.verifier()) {
      receipt_.tally = verifier->tally();
      receipt_.keys = verifier->key_range();
    }
  }

  Task& task_;
  const Options& options_;
  const ClusterSort::Part part_;
  StageClock clock_;
  const Budget budget_;
  Io io_;
  SliceMerge merge_;
  SliceReceipt receipt_;
};

}  // namespace

Stats run_merge_step(Task& task, ClusterSort::Part part) {
  const WorkFolder& folder = task.folder();
  const std::vector<PartReceipt> parts = task.parts();
  std::optional<SlicingReceipt> slicing = folder.find(slicing_receipt());
  if (!slicing) slicing = folder.propose(slicing_receipt(), {part.count});
  task.require_count("merge", part.count, slicing->slices);

  // Read the receipt before checking the slice, so that a slice which another attempt publishes
  // meanwhile is not withdrawn.
  const std::optional<SliceReceipt> earlier = folder.find(slice_receipt(part.index));
  if (!task.needs_slice(part.index, hash_of_runs(parts))) return idle_stats();
  if (earlier) task.withdraw_slice(part.index, *earlier);
  if (task.part_folder()) create_folder(task.slice_folder());
  return naming_damaged_runs(folder, parts, [&] { return MergeStep(task, part, parts).run(); });
}

}  // namespace gpusort
