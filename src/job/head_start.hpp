#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "input/source_reader.hpp"
#include "job/job.hpp"

namespace gpusort {

/// A SourceReader that can start before the backend has a ring to read into.
class HeadStart {
 public:
  /// The references must outlive it.
  HeadStart(Source& source, Io& io, u64 read_bytes, MemoryMeter& meter)
      : meter_(meter), reader_(std::make_unique<SourceReader>(source, io, read_bytes)) {}
  HeadStart(const HeadStart&) = delete;
  HeadStart& operator=(const HeadStart&) = delete;
  /// Waits until the pieces that were read ahead have been released.
  ~HeadStart();

  /// If a GPU is to sort an input that is slow to read: starts CUDA on another thread, and
  /// meanwhile reads into plain memory, within a share of the job's budget. Returns the memory that
  /// those reads may hold. A failure to start CUDA is left for `prepare` to report.
  [[nodiscard]] u64 read_while_gpu_starts(const Job& job);

  /// As SourceReader::land_with. It does nothing if pieces were read ahead.
  void land_with(Landing landing) {
    if (!early_ring_) reader_->land_with(std::move(landing));
  }
  /// As SourceReader::next. The pieces that were read ahead come first.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);
  [[nodiscard]] const std::vector<Origin>& origins() const { return reader_->origins(); }
  [[nodiscard]] const std::vector<u64>& anchors() const { return reader_->anchors(); }
  [[nodiscard]] u64 done_bytes() const { return reader_->done_bytes(); }

 private:
  MemoryMeter& meter_;
  std::unique_ptr<BufferRing> early_ring_;
  std::deque<Lease> early_;
  std::unique_ptr<SourceReader> reader_;
};

}  // namespace gpusort
