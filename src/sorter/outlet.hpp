#pragma once

#include <memory>
#include <optional>

#include "gpusort/sorter.hpp"
#include "pipeline/result_queue.hpp"
#include "sorter/large_buffer.hpp"
#include "sorter/spill_stage.hpp"

namespace gpusort {

/// The memory behind a borrowed batch. It outlives a cancelled stage, since another thread may
/// still be reading it.
struct Loan {
  RecordFormat format;
  /// Takes over the stage's outgoing ring when the stage is destroyed.
  std::unique_ptr<BufferRing> ring;
  Lease piece;
  LargeBuffer joined;  ///< A header, or a record that is longer than a buffer.
};

/// The pulling side of a Sorter, for a stage that has finished. One thread at a time.
class Outlet {
 public:
  /// The arguments must outlive it.
  Outlet(SpillStage& stage, Loan& loan);

  /// Who gets the records of `pull_pieces`, and in what parts.
  struct PieceUser {
    ThreadPool& pool;
    u64 piece_bytes;  ///< At most the plan's. A longer record comes alone.
    /// Gets whole records, or a header, and where they start among the bytes of the pull.
    std::function<void(u64 offset, Bytes records)> use;
  };

  /// It reads ahead, so it cannot be mixed with the other pulls.
  [[nodiscard]] std::optional<SortedBatch> pull();
  /// These take as many of the next records as fit in `capacity`. If not even one does, they take
  /// and return nothing.
  [[nodiscard]] std::optional<DeviceBatch> pull_device(u8* target, u64 capacity, void* stream);
  [[nodiscard]] std::optional<DeviceBatch> pull_pieces(u64 capacity, const PieceUser& user);
  /// The size of the header or record that such a pull has just found too large.
  [[nodiscard]] u64 next_bytes();

  [[nodiscard]] bool has_begun() const { return bytes_ > 0 || batch_ != nullptr; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  /// Does a pull that takes what fits. `gather(offset, end)` is to take the batch from `at_` on.
  [[nodiscard]] std::optional<DeviceBatch> take(u64 capacity,
                                                const std::function<void(Bytes)>& use_header,
                                                const std::function<void(u64, Position)>& gather);
  void gather_to_device(u8* target, u64 size, void* stream);
  void gather_pieces(u64 offset, Position end, const PieceUser& user);
  /// Gathers the record at `at_`, which is longer than a piece, into the loan.
  [[nodiscard]] Bytes gather_long_record(u64 size);
  /// Counts the next bytes of the result, and shows them to the verifier if there is one.
  void pass(Bytes bytes);
  void report_progress();
  void end();

  SpillStage& stage_;
  Loan& loan_;
  u64 bytes_ = 0;
  bool has_ended_ = false;
  Batch* batch_ = nullptr;  // With `at_`, where `take` goes on.
  Position at_;
  std::unique_ptr<ResultQueue> queue_;
};

}  // namespace gpusort
