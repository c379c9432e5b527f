// Where the pieces of an output go.
#pragma once

#include <functional>
#include <memory>

#include "base/buffer_ring.hpp"
#include "io/engine.hpp"

namespace gpusort {

/// Takes the pieces of one output, in any order. A failure may surface in a later call.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Promises that the output will have at least `bytes`, so that space is reserved ahead of the
  /// writes. Each write must be covered by a promise. From one thread at a time.
  virtual void reserve(u64 /*bytes*/) {}

  /// Writes `piece` at `offset`. The data must start at the front of its buffer, and all but the
  /// last piece must be whole pages. Thread-safe.
  virtual void write(u64 offset, Lease piece) = 0;

  /// Waits for the writes so far. Only for sinks that write in order, which take pieces of any
  /// size.
  virtual void flush() {}

  /// Waits for all writes, which must add up to `bytes`.
  virtual void finish(u64 bytes) = 0;
};

/// Calls `consume(offset, piece)` for each piece in order, on a thread of its own.
[[nodiscard]] std::unique_ptr<Sink> make_ordered_sink(std::function<void(u64, Lease)> consume);

/// Shows each piece to `see(offset, bytes)`, in order, before it goes on to `target`.
[[nodiscard]] std::unique_ptr<Sink> make_watched_sink(std::unique_ptr<Sink> target,
                                                      std::function<void(u64, Bytes)> see);

/// Writes in order at the current position of `file`, which may be a pipe.
[[nodiscard]] std::unique_ptr<Sink> make_stream_sink(const File& file, StageClock& clock);

/// Writes a new, empty file through `io`, past the page cache if it turns out to be large.
[[nodiscard]] std::unique_ptr<Sink> make_direct_sink(File& file, Io& io);

/// How many threads may ask for huge pages, perhaps none, and for how much at a time: a power of
/// two, from one huge page up.
struct HugePageBudget {
  unsigned threads = 0;
  u64 step_bytes = 0;
};

/// Fills a new, empty file on a tmpfs through a mapping. There `pwrite` holds the file's lock, and
/// so is no faster on many threads than on one.
[[nodiscard]] std::unique_ptr<Sink> make_mapped_sink(const File& file, StageClock& clock,
                                                     const HugePageBudget& budget);

}  // namespace gpusort
