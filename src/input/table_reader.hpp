#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "base/buffer_ring.hpp"
#include "base/task_group.hpp"
#include "input/source.hpp"

namespace gpusort {

/// Reads the row groups of a source's share on several threads, its *lanes*, and hands out their
/// records in order. One thread at a time.
class TableReader {
 public:
  struct Piece {
    Lease lease;
    std::optional<Origin> origin;  ///< Set on the first piece of a group. Its `offset` is not.
    std::vector<u64> anchors;      ///< Some places in the piece at which records start.
  };

  /// Starts to read. No piece has more than `read_bytes`. The references must outlive it.
  TableReader(const Source& source, u64 read_bytes, StageClock& clock);
  /// Waits until all leases have come back.
  ~TableReader();

  /// Returns nothing at the end. A group's error is thrown in the place of its next piece.
  [[nodiscard]] std::optional<Piece> next();
  /// What has been read, in the measure of `Source::progress_total`.
  [[nodiscard]] u64 done_bytes() const { return done_bytes_; }

 private:
  /// A row group, from when a lane claims it until its last piece is handed out.
  struct Group {
    InputMark start;
    u64 number = 0;
    std::shared_ptr<const TableFile> file;
    std::deque<Piece> pieces;
    std::exception_ptr failure;
    bool has_ended = false;
  };

  void stop();
  void run_lane();
  /// Waits for room for the next group. Returns null if there is none left.
  [[nodiscard]] Group* claim();
  /// Moves `unclaimed_` to an input that has groups left, and returns whether the share has one.
  [[nodiscard]] bool has_unclaimed();
  void read(Group& group);
  /// Waits for room in `group`. Returns false if the reader is stopping.
  [[nodiscard]] bool hand_over(Group& group, Piece piece);

  const Source& source_;
  const Tables& tables_;
  StageClock& clock_;
  const u64 piece_bytes_;
  MemoryMeter memory_;
  BufferRing ring_;
  u64 done_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_piece_;
  std::deque<Group> groups_;
  InputMark unclaimed_;
  std::shared_ptr<const TableFile> file_;  // Of `unclaimed_`, if that is open.
  bool is_stopping_ = false;
  ThreadPool packers_;
  ThreadPool lanes_;
  TaskGroup reading_;
};

}  // namespace gpusort
