// The first phase: input ─▶ load ─▶ sorted batch ─▶ run.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "format/record_meter.hpp"
#include "pipeline/load_filler.hpp"
#include "pipeline/row_guard.hpp"
#include "pipeline/session.hpp"
#include "run/run.hpp"

namespace gpusort {

/// Fills one load while the batches in others are sorted, each by its worker, and written in order.
/// One thread at a time.
class RunFormer {
 public:
  /// `ring` is the backend's staging memory. See RowGuard for `origins`.
  RunFormer(Session& session, BufferRing& ring, const std::vector<Origin>& origins);

  /// Takes the next bytes of the input. Records may span pieces.
  void push(Lease piece);

  /// A Landing for the pieces that are pushed next. Only the CPU's loads have one.
  [[nodiscard]] u8* land(u64 ahead, u64 size, bool page_aligned);

  /// Copies `bytes` of what is pushed, from `offset` on, to `target` in the backend's memory.
  using Put = std::function<void(u8* target, u64 offset, u64 bytes)>;
  /// Takes the next `size` bytes of the input from any memory, through `put`. Returns once they are
  /// all copied.
  void push(u64 size, const Put& put);

  /// Says that a key-value record starts at `offset` of all that is pushed.
  void mark_record(u64 offset) { marks_.push_back(offset); }

  /// Ends the input, which must end with a whole record. Returns its only batch, sorted, if it fits
  /// in one and not `wants_runs`; otherwise returns null, and all of it is in `runs()`.
  [[nodiscard]] std::unique_ptr<Batch> finish(bool wants_runs);

  [[nodiscard]] std::vector<Run>& runs() { return runs_; }
  /// The records so far, not counting blank rows.
  [[nodiscard]] u64 records() const { return records_ - blank_rows_; }

 private:
  /// Returns a batch from the load's bytes at `begin`, once its workspace is free.
  std::unique_ptr<Batch> open_batch(u64 begin);
  /// As LoadFiller::open. If a record's keys do not fit, it tries again with joined workspaces.
  [[nodiscard]] std::unique_ptr<Batch> open_with_room(const Load& load);
  /// Waits until at most `count` batches are left that are being sorted or written.
  void wait_for_spills(u64 count);
  /// Starts on the next load once it is free. It will begin with the last `carried` bytes pushed.
  void next_load(u64 carried);
  /// For a shuffle: where the bytes come from that were pushed from `offset` on.
  [[nodiscard]] std::vector<Provenance> provenance_from(u64 offset) const;
  [[nodiscard]] Goal run_goal() const {
    return {session_.rules.schema.run_limit(), /*is_run=*/true};
  }
  /// Hands off the full load's batch to be sorted and spilled, and carries the rest over to the
  /// next load.
  void switch_loads();
  /// Spills all of the load, which must end with a whole record. If it `may_keep` the batch, and
  /// that is the sort's only one, returns it sorted instead.
  [[nodiscard]] std::unique_ptr<Batch> end_load(bool may_keep);
  /// Ends the load, so that no run holds records from both sides of a jump in the input.
  void jump_to(const Origin& origin);
  /// Counts what sorting has dropped from `batch`.
  void count_dropped(const Batch& batch);
  /// Starts the empty load with a batch's result, to be sorted again with what follows. So a sort
  /// whose limit leaves little of each batch never spills. The result counts as pushed at `offset`.
  void reload(Batch& batch, u64 offset);
  void spill(std::unique_ptr<Batch> batch, Worker& worker, bool is_sorted);
  /// Adds the first `bytes` of the load to the size of a record that is too long, so that the error
  /// can state that size.
  void measure_long_record(u64 bytes);
  [[noreturn]] void throw_unfinished() const;

  /// Where the records since the last jump start: the input's index, and the offset there.
  using Stretch = std::pair<u64, u64>;

  Session& session_;
  const std::vector<Origin>& origins_;
  std::size_t seen_origins_ = 0;
  Stretch stretch_;
  u64 turn_ = 0;
  u64 limit_;              // The size at which the load is full.
  u64 counted_bytes_ = 0;  // See Load.
  u64 records_ = 0;
  u64 numbered_ = 0;                // See Load::first_tag.
  u64 pushed_bytes_ = 0;            // All bytes pushed, including those in the current load.
  std::optional<u64> found_parts_;  // See Batch. Unset until a batch was opened.
  std::atomic<u64> blank_rows_ = 0;
  std::deque<u64> marks_;
  InputMark after_batch_;
  RowGuard rows_;
  std::unique_ptr<RecordMeter> long_record_;
  std::vector<Run> runs_;  // In the order of the inputs, which decides between equal keys.
  std::vector<Stretch> run_stretches_;  // Of the runs that this attempt has formed.
  bool has_spilled_ = false;
  // One group for each recent batch, busy until that batch is destroyed.
  std::deque<TaskGroup> spilling_;
  ThreadPool spill_thread_{1};
  LoadFiller load_;
  TaskGroup spill_;
};

}  // namespace gpusort
