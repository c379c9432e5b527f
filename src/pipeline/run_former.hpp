// The first phase: input ─▶ load ─▶ sorted batch ─▶ run.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "format/record_meter.hpp"
#include "pipeline/row_guard.hpp"
#include "pipeline/session.hpp"
#include "run/run.hpp"

namespace gpusort {

/// Fills one load while the batches in others are sorted, each by its worker, and written in order.
/// One thread at a time.
class RunFormer {
 public:
  /// See RowGuard for `origins`.
  RunFormer(Session& session, const std::vector<Origin>& origins);

  /// Takes the next bytes of the input. Records may span pieces.
  void push(Lease piece);

  /// Copies `bytes` of what is pushed, from `offset` on, to `target` in the backend's memory.
  using Put = std::function<void(u8* target, u64 offset, u64 bytes)>;
  /// The same for `size` bytes that lie anywhere. It returns when it has them all.
  void push(u64 size, const Put& put);

  /// Says that a key-value record starts at `offset` of all that is pushed.
  void mark_record(u64 offset) { marks_.push_back(offset); }

  /// Ends the input, which must end with a whole record. Returns its only batch, sorted, if it fits
  /// in one and not `wants_runs`; otherwise returns null, and all of it is in `runs()`.
  [[nodiscard]] std::unique_ptr<Batch> finish(bool wants_runs);

  /// Whether it only reads on to say what is wrong with a record that is too long.
  [[nodiscard]] bool has_long_record() const { return long_record_ != nullptr; }

  [[nodiscard]] std::vector<Run>& runs() { return runs_; }
  /// Blank rows are not counted.
  [[nodiscard]] u64 records() const { return records_ - blank_rows_; }

 private:
  /// Returns a batch from the load's bytes at `begin`, once its worker's last batch is out of the
  /// way.
  std::unique_ptr<Batch> open_batch(u64 begin);
  /// Sends the full load's batch off, and carries the rest over to the next load.
  void switch_loads();
  /// Counts what sorting has dropped from `batch`.
  void count_dropped(const Batch& batch);
  /// Starts the empty load with a batch's result, to be sorted again with what follows. So a sort
  /// whose limit leaves little of each batch never spills. The result counts as pushed at `offset`.
  void reload(Batch& batch, u64 offset);
  void spill(std::unique_ptr<Batch> batch, Worker& worker, bool is_sorted);
  /// Takes the first `bytes` of the load as more of a record that is too long, for an error that
  /// names its size.
  void measure_long_record(u64 bytes);
  [[noreturn]] void throw_unfinished() const;

  /// Makes the first `bytes` of the load that is being filled usable, and returns it.
  [[nodiscard]] Address load(u64 bytes) { return session_.load(turn_, bytes); }

  Session& session_;
  u64 turn_ = 0;
  u64 filled_ = 0;
  u64 limit_;              // Where the load counts as full.
  u64 counted_bytes_ = 0;  // See Load.
  u64 records_ = 0;
  u64 pushed_bytes_ = 0;  // Up to the end of the load.
  std::atomic<u64> blank_rows_ = 0;
  std::deque<u64> marks_;
  InputMark after_batch_;
  RowGuard rows_;
  std::unique_ptr<RecordMeter> long_record_;
  std::vector<Run> runs_;
  bool has_spilled_ = false;
  std::deque<TaskGroup> spilling_;  // For each of the last batches: busy until that is gone.
  ThreadPool spill_thread_{1};
  TaskGroup uploads_;
  TaskGroup spill_;
};

}  // namespace gpusort
