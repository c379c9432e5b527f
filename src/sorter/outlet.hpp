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

  [[nodiscard]] std::optional<SortedBatch> pull();
  /// Returns nothing, and takes nothing, if not even the next record fits.
  [[nodiscard]] std::optional<DeviceBatch> pull_device(u8* target, u64 capacity, void* stream);

  [[nodiscard]] bool has_begun() const { return bytes_ > 0 || batch_ != nullptr; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  void gather_to_device(u8* target, u64 size, void* stream);
  /// Counts the next bytes of the result, and shows them to the verifier if there is one.
  void pass(Bytes bytes);
  void report_progress();
  void end();

  SpillStage& stage_;
  Loan& loan_;
  u64 bytes_ = 0;
  bool has_ended_ = false;
  Batch* batch_ = nullptr;  // With `at_`, where `pull_device` goes on.
  Position at_;
  std::unique_ptr<ResultQueue> queue_;
};

}  // namespace gpusort
