#pragma once

#include <deque>
#include <memory>

#include "api/source_reader.hpp"
#include "plan/plan.hpp"

namespace gpusort {

/// A SourceReader that can start before the backend has a ring to read into.
class HeadStart {
 public:
  /// The references must outlive it.
  HeadStart(Source& source, Io& io, u64 read_bytes, MemoryMeter& meter)
      : meter_(meter), reader_(source, io, read_bytes) {}

  void resume_at(const InputMark& mark) { reader_.resume_at(mark); }

  /// Starts CUDA on another thread, and meanwhile reads into plain memory, within its share of
  /// `budget`. A failure to start is left for the next attempt to report.
  void read_while_gpu_starts(const Budget& budget);
  /// The memory that those reads may hold.
  [[nodiscard]] u64 held_bytes() const { return held_bytes_; }

  /// As SourceReader::next. The pieces that were read ahead come first.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);
  [[nodiscard]] const std::vector<Origin>& origins() const { return reader_.origins(); }

 private:
  MemoryMeter& meter_;
  u64 held_bytes_ = 0;
  std::unique_ptr<BufferRing> early_ring_;
  std::deque<Lease> early_;
  SourceReader reader_;
};

}  // namespace gpusort
