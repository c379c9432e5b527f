// Where the pieces of an output go.
#pragma once

#include <functional>
#include <memory>

#include "base/buffer_ring.hpp"
#include "base/memory.hpp"
#include "io/engine.hpp"

namespace gpusort {

/// Takes the pieces of one output, in any order. A failure may surface in a later call.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Reserves space for the first `bytes` of the output, which must cover each write. Only the
  /// first call may name more than the output will have. From one thread at a time.
  virtual void reserve(u64 /*bytes*/) {}

  /// Writes `piece`, of any size, at `offset`. The data must start at the front of its buffer.
  /// Thread-safe.
  virtual void write(u64 offset, Lease piece) = 0;
  /// Waits until the pieces so far, which must leave no gap, have reached the file.
  virtual void flush() {}
  /// Waits for all writes, which must add up to `bytes`.
  virtual void finish(u64 bytes) = 0;
};

/// Calls `consume(offset, piece)` for each piece in order, on a thread of its own.
[[nodiscard]] std::unique_ptr<Sink> make_ordered_sink(std::function<void(u64, Lease)> consume);

/// Shows each piece to `see(offset, bytes)`, in order, before it goes on to `target`.
[[nodiscard]] std::unique_ptr<Sink> make_watched_sink(std::unique_ptr<Sink> target,
                                                      std::function<void(u64, Bytes)> see,
                                                      unsigned threads);

/// Replaces the output's last byte by `last`, unless a `flush` has passed that on.
[[nodiscard]] std::unique_ptr<Sink> make_last_byte_sink(std::unique_ptr<Sink> target, u8 last);

/// Writes in order at the current position of `file`, which may be a pipe.
[[nodiscard]] std::unique_ptr<Sink> make_stream_sink(const File& file, StageClock& clock);

/// Writes through `io`, past the page cache if the output turns out to be large. The output starts
/// at `origin`. It touches no other byte of the file, and shortens it only if too much was
/// reserved.
[[nodiscard]] std::unique_ptr<Sink> make_direct_sink(File& file, u64 origin, Io& io);

/// As `make_direct_sink`, for a file on a tmpfs, which it fills through a mapping. There `pwrite`
/// holds the file's lock, and so is no faster on many threads than on one.
[[nodiscard]] std::unique_ptr<Sink> make_mapped_sink(const File& file, u64 origin,
                                                     StageClock& clock,
                                                     const HugePageBudget& budget);

/// The faster of those two for `file`.
[[nodiscard]] std::unique_ptr<Sink> make_file_sink(File& file, u64 origin, Io& io,
                                                   const HugePageBudget& budget);

/// Writes at the position of an inherited descriptor of a regular file, as a stream sink would. A
/// large output at the file's end is instead written as `make_file_sink` does, and that part is cut
/// off again if it does not finish. Other processes may write through the same descriptor.
[[nodiscard]] std::unique_ptr<Sink> make_redirected_sink(const File& file, Io& io,
                                                         const HugePageBudget& budget);

}  // namespace gpusort
