#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "base/buffer_ring.hpp"
#include "base/task_group.hpp"
#include "format/record_stream.hpp"
#include "input/source.hpp"

namespace gpusort {

/// Decodes several inputs at once, each on a thread of its own, and hands out their records.
///
/// It stays with one input while the others' pieces pile up as *backlogs*. If the source's Mixing
/// allows, it *jumps* to the longest backlog, between two records, rather than let threads wait for
/// room. One thread at a time.
class ParallelReader {
 public:
  struct Piece {
    Lease lease;
    /// Set on the first piece of an input, and after a jump. Its `offset` is not set.
    std::optional<Origin> origin;
  };

  /// The source's share must consist of whole inputs. No piece has more than
  /// `read_bytes`. The references must outlive it.
  ParallelReader(Source& source, const BacklogPlan& plan, u64 read_bytes, StageClock& clock);
  /// Waits until all leases have come back.
  ~ParallelReader();

  /// Starts the threads. Call it once, before `next`.
  void start();
  /// Returns nothing at the end. An input's error is thrown in the place of its next piece.
  [[nodiscard]] std::optional<Piece> next();
  /// What has been read, in the measure of `Source::progress_total`.
  [[nodiscard]] u64 done_bytes() const { return done_bytes_; }

 private:
  struct Decoded {
    Lease lease;
    u64 whole_bytes = 0;  ///< Up to the last end of a record in it, if there is one.
  };

  struct Backlog {
    std::list<Decoded> pieces;
    Origin origin;  ///< Its `bytes_before` counts what was handed out.
    bool has_ended = false;
  };

  void decode_inputs();
  void decode(std::size_t index, Backlog& backlog, RecordStream& stream);
  /// Waits until `backlog` may have another piece. Returns false if the reader is stopping.
  [[nodiscard]] bool claim_buffer(std::size_t index, const Backlog& backlog);
  /// Only the current input may hold it, and there is no jump from the holder. So the input that
  /// the sort waits for never waits for this.
  void acquire_spare_window(std::size_t index);

  // These need the lock.
  /// Waits for the next piece, and returns its backlog, or null at the end.
  [[nodiscard]] Backlog* wait_for_piece(std::unique_lock<std::mutex>& lock);
  /// The input to jump to from one whose backlog has run out, if that is worth it.
  [[nodiscard]] std::optional<std::size_t> jump_target() const;

  Source& source_;
  StageClock& clock_;
  SpareWindow& spare_window_;
  const Mixing mixing_;
  const std::size_t end_;
  const u64 read_bytes_;
  const u64 capacity_;  // How many pieces the backlogs may hold.
  MemoryMeter memory_;
  BufferRing ring_;
  std::atomic<u64> done_bytes_ = 0;

  std::mutex entering_;  // Headers are compared in the order of the inputs.
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_piece_;
  std::map<std::size_t, Backlog> backlogs_;  // Of the inputs that are entered and not handed out.
  std::size_t entered_;
  std::size_t current_;
  InputMark sequel_;  // What follows the last piece in the order of the inputs.
  u64 held_ = 0;
  std::size_t failed_input_ = kUnlimited;  // The first input that could not be read to its end.
  std::exception_ptr failure_;
  bool is_stopping_ = false;
  ThreadPool threads_;
  TaskGroup decoding_;
};

}  // namespace gpusort
