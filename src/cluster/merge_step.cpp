// The second step: what lies between two cuts of all runs ─▶ a slice of the result.
#include "base/machine.hpp"
#include "cluster/task.hpp"
#include "gpusort/text.hpp"
#include "io/draft_file.hpp"
#include "io/folder.hpp"
#include "job/execution.hpp"
#include "job/space_check.hpp"
#include "pipeline/output_writer.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

class MergeStep {
 public:
  MergeStep(Task& task, ClusterSort::Part part, const std::vector<PartReceipt>& parts)
      : task_(task),
        options_(task.job().options),
        part_(part),
        budget_(task_budget(options_)),
        temp_dirs_(temp_folders(options_, task.folder().path())),
        source_(task.open_source(budget_)),
        store_(cache_bytes()),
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
    start(slice);
    DraftFile draft(task_.slice_folder(), task_.part_folder() ? 0666 : 0600);
    write(draft.file());
    const std::string path = task_.slice_path(part_.index, receipt_.attempt);
    auto busy = clock_.busy(Stage::kWrite);
    draft.publish(path, options_.sync());
    receipt_.modified = modified_at(draft.file().status());
    if (options_.sync()) sync_folder(task_.slice_folder() + "/..");
    if (task_.folder().publish(slice_receipt(part_.index), receipt_).attempt != receipt_.attempt)
      remove_file(path);
    busy.reset();

    clock_.end_phase("output");
    clock_.report(receipt_.counts);
    return std::move(receipt_.counts);
  }

 private:
  [[nodiscard]] u64 cache_bytes() const {
    return std::min(budget_.host_bytes / tuning::kHeaderShare, tuning::kMaxIndexCacheBytes);
  }

  void check_room(const Workload& workload, const Slice& slice) const {
    // The blocks at its cuts also hold records of other slices.
    const RunTotals load = totals_of(slice.runs);
    const u64 bytes = load.total.bytes - std::min(load.total.bytes, 2 * load.edges.bytes);
    const SpaceCheck space(*source_, workload, task_.job().output, options_, bytes);
    check_space(std::array{space.result_in(task_.slice_folder(), kStepRemedy)},
                options_.note_callback());
  }

  void start(const Slice& slice) {
    const u64 bytes = totals_of(slice.runs).total.bytes;
    Workload workload = source_->measure();
    check_room(workload, slice);
    workload.input_bytes = bytes;
    workload.size_is_certain = false;  // It is never one batch.
    Budget budget = budget_beside_files(budget_, *source_, task_.job().output, options_);
    budget.lend(cache_bytes());
    budget.held_bytes = source_->held_bytes();
    engine_ = start_engine({.schema = source_->schema(),
                            .options = options_,
                            .temp_dirs = temp_dirs_,
                            .origins = origins_,
                            .io = io_,
                            .host_memory = host_memory_},
                           budget, workload);
    const u64 window = std::min(bytes / tuning::kWindowShare, engine_->plan.batch_bytes);
    if (window >= slice.runs.size() * kMinDirectBytes) store_.expect_large_reads();
    engine_->session.spill.attach(store_);
    clock_.end_phase("start");
    engine_->pipeline.finish_with(slice);
  }

  void write(File& file) {
    const Portion portion = task_.part_folder() ? Portion::kPart : Portion::kBare;
    ResultSink result({.file = file, .portion = portion}, task_.job().output, temp_dirs_.front(),
                      *source_, options_, budget_, io_);
    const std::vector<u8> header = result.header();
    const u64 total = header.size() + engine_->pipeline.result_bytes();
    OutputWriter writer(result.sink(), *engine_->session.outgoing, engine_->resources.pool(),
                        [&](u64 bytes) {
                          options_.progress_callback()({Progress::Phase::kWriting, bytes, total});
                        });
    writer.append(header);
    while (const Batch* batch = engine_->pipeline.pull()) writer.append(*batch);
    const u64 bytes = writer.finish();

    engine_->report(receipt_.counts);
    receipt_.counts.bytes_out = result.conclude(receipt_.counts.records_out, bytes);
    receipt_.checksum = result.checksum().value();
    receipt_.dropped_hash = engine_->session.dropped_hash;
    if (const Verifier* verifier = result.verifier()) {
      receipt_.tally = verifier->tally();
      receipt_.keys = verifier->key_range();
    }
  }

  Task& task_;
  const Options& options_;
  const ClusterSort::Part part_;
  StageClock clock_;
  const Budget budget_;
  const std::vector<std::string> temp_dirs_;
  const std::vector<Origin> origins_;  // It reads no input.
  const std::unique_ptr<Source> source_;
  SharedStore store_;
  Io io_;
  MemoryMeter host_memory_;
  std::unique_ptr<Engine> engine_;
  SliceReceipt receipt_;
};

}  // namespace

Stats run_merge_step(Task& task, ClusterSort::Part part) {
  const WorkFolder& folder = task.folder();
  const std::vector<PartReceipt> parts = task.parts();
  std::optional<SlicingReceipt> slicing = folder.find(slicing_receipt());
  if (!slicing) slicing = folder.publish(slicing_receipt(), {part.count});
  task.require_count("merge", part.count, slicing->slices);

  // In this order, so that one which another attempt publishes meanwhile is not withdrawn.
  const std::optional<SliceReceipt> earlier = folder.find(slice_receipt(part.index));
  if (task.find_slice(part.index, hash_of_runs(parts))) return idle_stats();
  if (earlier) task.withdraw_slice(part.index, *earlier);
  try {
    return MergeStep(task, part, parts).run();
  } catch (const Error& failure) {
    for (u64 i = 0; i < parts.size(); ++i) {
      const std::string receipt = printable(folder.path(part_receipt(i).name));
      if (!std::string_view(failure.what()).starts_with(receipt)) continue;
      throw Error(failure.code(), cause_of(failure) + "; if it stays so, remove " + receipt +
                                      " and run the steps again");
    }
    throw;
  }
}

}  // namespace gpusort
