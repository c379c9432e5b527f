// The second step: what lies between two cuts of all runs ─▶ a slice of the result.
#include "base/machine.hpp"
#include "base/notes.hpp"
#include "cluster/step_jobs.hpp"
#include "cluster/task.hpp"
#include "gpusort/text.hpp"
#include "io/draft_file.hpp"
#include "io/folder.hpp"
#include "job/execution.hpp"
#include "job/space_check.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

class MergeStep {
 public:
  MergeStep(Task& task, ClusterSort::Part part, const std::vector<PartReceipt>& parts)
      : task_(task),
        options_(task.request().options),
        part_(part),
        budget_(task_budget(options_)),
        source_(task.open_source(budget_)),
        store_(index_cache_bytes(budget_)),
        io_(options_.io(), budget_.threads, clock_),
        receipt_{
            .attempt = draw_token(), .counts = idle_stats(), .runs_hash = hash_of_runs(parts)} {
    for (u64 i = 0; i < parts.size(); ++i) {
      const auto path = [&](const char* suffix) {
        return task.folder().path(part_receipt(i).file(parts[i].attempt, suffix));
      };
      store_.add(path(kDataSuffix), path(kIndexSuffix), parts[i].runs);
    }
  }

  Stats run() {
    const Slice slice =
        find_slice(store_.runs(), part_.index, part_.count, source_->schema().slice.descending);
    receipt_.begin = slice.begin;
    receipt_.end = slice.end;

    if (task_.part_folder()) create_folder(task_.slice_folder());
    const Workload workload = source_->measure();
    check_room(workload, slice);
    Job& job = job_.emplace(slice_job(task_.request(), *source_, budget_, task_.folder().path(),
                                      workload, totals_of(slice.runs).total.bytes));
    start(job, slice);
    DraftFile draft(task_.slice_folder(), task_.part_folder() ? 0666 : 0600);
    write(draft.file(), job.temp_dirs.front());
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
  void check_room(const Workload& workload, const Slice& slice) const {
    // The blocks at the slice's cuts also hold records of other slices.
    const RunTotals totals = totals_of(slice.runs);
    const u64 bytes = totals.total.bytes - std::min(totals.total.bytes, 2 * totals.edges.bytes);
    const SpaceCheck space(*source_, workload, task_.request().output, options_, bytes);
    check_space(std::array{space.result_in(task_.slice_folder(), kStepRemedy)}, notes_to(options_));
  }

  void start(Job& job, const Slice& slice) {
    execution_ = Execution::start(job, {io_, host_memory_, journal_, origins_});
    const u64 window = std::min(job.workload.input_bytes.value_or(0) / tuning::kWindowShare,
                                execution_->plan().batch_bytes);
    if (window >= slice.runs.size() * kMinDirectBytes) store_.expect_large_reads();
    execution_->session().spill.attach(store_);
    execution_->pipeline().finish_with(slice);
  }

  void write(File& file, const std::string& temp_dir) {
    const Portion portion = task_.part_folder() ? Portion::kPart : Portion::kBare;
    ResultSink result({.file = file, .is_summed = true, .portion = portion}, task_.request().output,
                      temp_dir, *source_, options_, budget_, io_);
    result.follow(execution_->plan());
    const u64 bytes = execution_->write_to(result.sink(), result.header());
    execution_->report(receipt_.counts);
    result.report(receipt_.counts);
    receipt_.counts.bytes_out = result.conclude(receipt_.counts.records_out, bytes);
    receipt_.checksum = result.checksum().value();
    receipt_.dropped_hash = execution_->session().dropped_hash;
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
  const std::vector<Origin> origins_;  // Empty, since this step reads no input.
  const std::unique_ptr<Source> source_;
  SharedStore store_;
  Io io_;
  MemoryMeter host_memory_;
  Journal journal_;  // Records nothing, since an interrupted slice is merged again from its start.
  std::optional<Job> job_;
  std::unique_ptr<Execution> execution_;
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
  if (task.find_slice(part.index, hash_of_runs(parts))) return idle_stats();
  if (earlier) task.withdraw_slice(part.index, *earlier);
  try {
    return MergeStep(task, part, parts).run();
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
