#pragma once

#include <deque>
#include <memory>

#include "input/source_reader.hpp"
#include "output/verifier.hpp"
#include "pipeline/pipeline.hpp"

namespace gpusort {

/// The kind of ring to read `source` into.
[[nodiscard]] Backend::Staging staging_for(const Source& source, const Options& options);

/// A SourceReader that can start before the backend has a ring to read into.
class HeadStart {
 public:
  /// The references must outlive it.
  HeadStart(Source& source, Io& io, u64 read_bytes, MemoryMeter& meter)
      : meter_(meter), reader_(source, io, read_bytes) {}

  /// If a GPU is to sort an input that is slow to read: starts CUDA on another thread, and
  /// meanwhile reads into plain memory, within its share of `budget`. A failure to start is left
  /// for the next attempt to report.
  void read_while_gpu_starts(const Options& options, const Budget& budget,
                             const Workload& workload);
  /// The memory that those reads may hold.
  [[nodiscard]] u64 held_bytes() const { return held_bytes_; }

  /// Reads to the end. It shows each piece to `verifier` too, unless that is null, and then calls
  /// `on_piece` with its size.
  void push_all(Pipeline& pipeline, Verifier* verifier, const std::function<void(u64)>& on_piece);
  [[nodiscard]] const std::vector<Origin>& origins() const { return reader_.origins(); }

 private:
  /// As SourceReader::next. The pieces that were read ahead come first.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);

  MemoryMeter& meter_;
  u64 held_bytes_ = 0;
  std::unique_ptr<BufferRing> early_ring_;
  std::deque<Lease> early_;
  SourceReader reader_;
};

}  // namespace gpusort
