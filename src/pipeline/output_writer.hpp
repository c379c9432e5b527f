#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "base/task_group.hpp"
#include "io/sink.hpp"

namespace gpusort {

/// Cuts an output into whole buffers, wherever its batches end, and has the pool's threads gather
/// them and hand them to a sink. One thread at a time.
class OutputWriter {
 public:
  /// `on_advance` is called with the bytes so far. The sink must be destroyed before the ring.
  OutputWriter(Sink& sink, BufferRing& ring, ThreadPool& pool, std::function<void(u64)> on_advance)
      : sink_(sink), ring_(ring), pool_(pool), on_advance_(std::move(on_advance)) {}

  /// Says that the output will have exactly `bytes`, so that their space can be reserved ahead.
  void expect(u64 bytes) { expected_ = bytes; }

  void append(Bytes bytes);
  /// Appends the batch's result. `batch` may be destroyed once this returns.
  void append(const Batch& batch);
  /// Appends `size` bytes, which `fill(offset, target)` supplies. It may be called for any range,
  /// on any thread.
  void append(u64 size, const std::function<void(u64, MutableBytes)>& fill);

  /// Sends a partly filled buffer too, waits as Sink::flush does, and returns the size so far.
  u64 flush();

  /// Waits for all writes, and returns the output's size.
  u64 finish();

 private:
  Sink& sink_;
  BufferRing& ring_;
  ThreadPool& pool_;
  std::function<void(u64)> on_advance_;
  u64 expected_ = 0;
  u64 sent_ = 0;
  Lease open_;  // A buffer that is partly filled, or none.
};

}  // namespace gpusort
