// The last step: slices ─▶ check ─▶ the output, or runs ─▶ the files of a split output.
#include <fcntl.h>

#include <algorithm>
#include <bit>

#include "base/machine.hpp"
#include "base/notes.hpp"
#include "cluster/slice_merge.hpp"
#include "cluster/step_jobs.hpp"
#include "gpusort/text.hpp"
#include "io/folder.hpp"
#include "io/space.hpp"
#include "job/loops.hpp"
#include "output/publish.hpp"
#include "output/split_destination.hpp"
#include "output/table_sink.hpp"
#include "plan/tuning.hpp"
#include "run/resume/file_stamp.hpp"

namespace gpusort {
namespace {

/// Adds what a task has done to the counts of the whole sort.
void add_task(Stats& whole, const Stats& task) {
  if (task.backend == "gpu") whole.backend = task.backend;
  if (task.io == "uring") whole.io = task.io;
  for (const auto sum :
       {&Stats::records_in, &Stats::records_out, &Stats::bytes_in, &Stats::bytes_out,
        &Stats::spill_bytes_written, &Stats::spill_bytes_read}) {
    whole.*sum += task.*sum;
  }
  for (const auto most : {&Stats::merge_passes, &Stats::peak_host_bytes, &Stats::peak_gpu_bytes})
    whole.*most = std::max(whole.*most, task.*most);
}

class FinishStep {
 public:
  explicit FinishStep(Task& task)
      : task_(task),
        folder_(task.folder()),
        options_(task.request().options),
        budget_(task_budget(options_)),
        io_(options_.io(), budget_.threads, clock_),
        parts_(task.parts()) {}

  Stats run() {
    for (const PartReceipt& part : parts_) {
      add_task(stats_, part.counts);
      stats_.runs += part.runs.size();
    }
    if (task_.split_names()) {
      add_task(stats_, naming_damaged_runs(folder_, parts_, [&] { return split_runs(); }));
    } else {
      publish_slices();
    }
    conclude();
    return std::move(stats_);
  }

 private:
  Stats split_runs() {
    create_folder(task_.slice_folder());
    SliceMerge merge(task_, {0, 1}, parts_, task_.slice_folder(), budget_, io_);
    Execution& execution = merge.execution();
    SplitDestination output(task_.request().output, merge.temp_dir(), merge.source(), options_,
                            budget_, io_,
                            {.path = task_.slice_folder() + '/' + std::to_string(draw_token()),
                             .sync = options_.sync(),
                             .has_rivals = true,
                             .last_check = [&] { task_.confirm(); }});
    output.follow(execution.plan());
    Stats counts;
    counts.bytes_out = output.write(execution.session(), execution.pipeline());
    execution.report(counts);
    expect_all_records(merge.source().schema(), counts.records_out);
    Verifier* verifier = output.verifier();
    const u64 dropped_hash = verifier != nullptr ? show_input(*verifier) : 0;
    output.commit(counts, dropped_hash + execution.session().dropped_hash);
    return counts;
  }

  void publish_slices() {
    collect_slices();
    const std::optional<JoinReceipt> joined = folder_.find(join_receipt());
    if (!joined || task_.sort().inputs_in_place.empty()) source_ = task_.open_source(budget_);
    const Wrapping wrapping = joined ? joined->wrapping : check_records();
    clock_.end_phase("start");

    if (const std::optional<PartFolder>& folder = task_.part_folder()) {
      for (u64 i = 0; i < count_; ++i) check_part(i);
      task_.confirm();
      folder->replace_parts(paths_, options_.sync());
    } else {
      OutputFile output(task_.request().output, folder_.path());
      stats_.bytes_out += wrapping.front.size() + wrapping.back.size();
      check_room(output);
      join(output.file(), wrapping);
      commit(output, wrapping);
    }
  }

  /// Records that the sort has finished. The output is already published, so a failure is only a
  /// note.
  void conclude() {
    try {
      task_.conclude();
      clock_.end_phase("output");
      clock_.report(stats_);
    } catch (const Error& failure) {
      give_note(options_,
                "the output is whole, but the work folder is not emptied: " + cause_of(failure));
    } catch (const std::bad_alloc&) {
      stats_.seconds = 0;  // The times are left out.
    }
  }

  void collect_slices() {
    u64 blocks = 0;
    for (const PartReceipt& part : parts_) {
      for (const SharedRun& shared : part.runs) blocks += shared.run.blocks;
    }
    const std::optional<SlicingReceipt> slicing = folder_.find(slicing_receipt());
    if (!slicing)
      folder_.refuse("no slice has been merged; run " + mention(Setting::kStep, "merge") +
                     " first");
    count_ = slicing->slices;

    const u64 runs_hash = hash_of_runs(parts_);
    for (u64 i = 0, cut = 0; i < count_; cut = slices_[i++].end) {
      std::optional<SliceReceipt> found = task_.find_slice(i, runs_hash);
      if (!found) task_.refuse_missing("merge", {i, count_});
      const SliceReceipt& slice = slices_.emplace_back(std::move(*found));
      if (slice.begin != cut || (i + 1 == count_ && slice.end != blocks))
        withdraw(i, "does not meet its neighbour at the same cut");
      paths_.push_back(task_.slice_path(i, slice.attempt));
      add_task(stats_, slice.counts);
    }
  }

  [[noreturn]] void withdraw(u64 index, const char* fault) const {
    task_.withdraw_slice(index, slices_[index]);
    throw Error(ErrorCode::kCorruption, printable(folder_.path(slice_receipt(index).name)) +
                                            ": the slice " + fault +
                                            ", and has been removed; run " +
                                            mention_task("merge", {index, count_}) + " again");
  }

  [[nodiscard]] Wrapping check_records() {
    expect_all_records(source_->schema(), stats_.records_out);
    if (options_.verify()) verify(source_->schema());
    return wrapping_of(*source_, task_.request().output, budget_, stats_.records_out);
  }

  void expect_all_records(const Schema& schema, u64 records_out) const {
    expect(records_out == stats_.records_in || !schema.keeps_all_records(),
           "every record that went in came out");
  }

  /// Gives `verifier` what the first step has read, and returns the hash of what that has dropped.
  u64 show_input(Verifier& verifier) const {
    u64 dropped_hash = 0;
    for (const PartReceipt& part : parts_) {
      verifier.see_input(part.counts.records_in, part.input_hash);
      dropped_hash += part.dropped_hash;
    }
    return dropped_hash;
  }

  void verify(const Schema& schema) const {
    Verifier verifier(schema, 0);
    u64 dropped_hash = show_input(verifier);
    for (const SliceReceipt& slice : slices_) {
      verifier.see_slice(slice.tally, slice.counts.records_out, slice.keys);
      dropped_hash += slice.dropped_hash;
    }
    verifier.conclude(dropped_hash);
  }

  /// Checks a part's checksum. Reading all parts on one machine would take longer than the sort, so
  /// unless the options ask for verification, only a part that was modified after its merge is
  /// read.
  void check_part(u64 index) const {
    const SliceReceipt& slice = slices_[index];
    if (slice.modified == 0) return;
    const File file = File::open(paths_[index], O_RDONLY);
    if ((options_.verify() || modified_at(file.status()) != slice.modified) &&
        crc_of(file, slice.counts.bytes_out) != slice.checksum)
      withdraw(index, "fails its checksum");
  }

  [[nodiscard]] bool writes_table() const { return source_ && source_->writes_table(); }

  void check_room(const OutputFile& output) const {
    if (writes_table()) return;  // Its size is not known.
    const u64 bytes = stats_.bytes_out;
    const u64 to_publish = space_to_publish(output, bytes);
    const std::array<SpaceNeed, 2> needs = {
        {{output.draft_folder(), bytes, bytes, kStepRemedy},
         {output.target(), to_publish, to_publish, kStepRemedy}}};
    check_space(needs, notes_to(options_));
  }

  void join(File& file, const Wrapping& wrapping) {
    MemoryMeter memory;
    const u64 buffers = budget_.threads + tuning::kSpareBuffers;
    const u64 piece_bytes =
        std::min(std::bit_floor(budget_.host_bytes / 4 / buffers), tuning::kGpuPieceBytes);
    BufferRing ring(std::make_unique<HostRegion>(memory, buffers * piece_bytes), piece_bytes);
    const std::unique_ptr<Sink> sink =
        writes_table() ? std::make_unique<TableSink>(file, *source_, budget_.threads, clock_,
                                                     nullptr, options_.verify())
                       : make_file_sink(file, 0, io_, plan_huge_pages(budget_));
    ThreadPool pool(budget_.threads);

    sink->reserve(stats_.bytes_out);
    u64 next = 0;
    write_all({*sink, ring, pool, wrapping.front, stats_.bytes_out}, progress_to(options_),
              [&](OutputWriter& writer) {
                next < count_ ? copy_slice(next, writer) : writer.append(wrapping.back);
                return next++ < count_;
              });
    stats_.bytes_out = file.status().st_size;
  }

  void commit(OutputFile& output, const Wrapping& wrapping) {
    const auto busy = clock_.busy(Stage::kWrite);
    File& file = output.file();
    file.end_direct();
    const JoinReceipt first = folder_.propose(join_receipt(), {wrapping, stamp_of(file)});
    // This attempt may have taken its header from an input that the first attempt had just
    // replaced.
    if (first.wrapping != wrapping)
      folder_.refuse("another attempt has come first; run this step again");
    // Every attempt must leave the FileStamp that the first one recorded.
    file.set_modified(first.result.modified);
    publish(output, {.sync = options_.sync(),
                     .earlier_rescue = find_rescue(task_.request().output, folder_.path()),
                     .last_check = [&] { task_.confirm(); },
                     .before_copy = [&] { folder_.propose(copy_receipt(), {}); },
                     .note = notes_to(options_)});
  }

  void copy_slice(u64 index, OutputWriter& writer) {
    PiecewiseCrc checksum;
    const File file = File::open(paths_[index], O_RDONLY);
    writer.append(slices_[index].counts.bytes_out, [&](u64 offset, MutableBytes target) {
      const auto busy = clock_.busy(Stage::kRead);
      file.read_at(offset, target, target.size());
      checksum.add(offset, target);
    });
    if (checksum.value() != slices_[index].checksum) withdraw(index, "fails its checksum");
  }

  Task& task_;
  const WorkFolder& folder_;
  const Options& options_;
  StageClock clock_;
  const Budget budget_;
  Io io_;
  const std::vector<PartReceipt> parts_;
  std::unique_ptr<Source> source_;  // Null if the result may have begun to replace an input.
  u64 count_ = 0;
  std::vector<SliceReceipt> slices_;
  std::vector<std::string> paths_;
  Stats stats_ = idle_stats();
};

}  // namespace

Stats run_finish_step(Task& task) { return FinishStep(task).run(); }

}  // namespace gpusort
