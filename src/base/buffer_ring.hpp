#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/memory.hpp"

namespace gpusort {

class BufferRing;

/// The use of one buffer of a ring, until the lease is destroyed.
class Lease {
 public:
  Lease() = default;
  /// A buffer of no ring, in memory that outlives the lease. It need not be page-aligned.
  explicit Lease(MutableBytes memory) : buffer_(memory.data(), {}), capacity_(memory.size()) {}

  /// The whole buffer. That of a ring is page-aligned.
  [[nodiscard]] MutableBytes buffer() const { return {buffer_.get(), capacity_}; }

  /// The part of the buffer that holds data. It is empty at first.
  [[nodiscard]] MutableBytes data() const { return buffer().subspan(begin_, size_); }
  [[nodiscard]] u64 size() const { return size_; }

  void set_data(u64 begin, u64 size) {
    begin_ = begin;
    size_ = size;
  }

  /// Drops `bytes` from the front of the data.
  void consume(u64 bytes) { set_data(begin_ + bytes, size_ - bytes); }

 private:
  friend class BufferRing;

  struct GiveBack {
    BufferRing* ring;
    void operator()(u8* buffer) const;
  };

  Lease(BufferRing& ring, u8* buffer, u64 capacity)
      : buffer_(buffer, GiveBack{&ring}), capacity_(capacity) {}

  std::unique_ptr<u8, GiveBack> buffer_;
  u64 capacity_ = 0;
  u64 begin_ = 0;
  u64 size_ = 0;
};

/// A pool of equal-sized buffers. Their limited number gives back-pressure: a fast stage cannot run
/// ahead of a slow one. Thread-safe. The ring must outlive its leases.
class BufferRing {
 public:
  /// Cuts host memory into buffers of `buffer_bytes`, a multiple of the page size.
  BufferRing(std::unique_ptr<Region> memory, u64 buffer_bytes);

  [[nodiscard]] u64 buffer_bytes() const { return buffer_bytes_; }

  /// Waits for a free buffer.
  [[nodiscard]] Lease acquire();
  [[nodiscard]] std::optional<Lease> try_acquire();
  [[nodiscard]] bool owns(const Lease& piece) const {
    return piece.buffer_.get_deleter().ring == this;
  }
  /// Moves a piece from another ring into this one, if a buffer is free. Otherwise returns it.
  [[nodiscard]] Lease try_adopt(Lease piece);
  /// Whether no buffer is leased.
  [[nodiscard]] bool is_idle();
  /// No other thread may be waiting for a buffer.
  void wait_until_idle();

 private:
  friend class Lease;

  [[nodiscard]] bool has_free() const;
  Lease take();

  std::unique_ptr<Region> memory_;
  const u64 buffer_bytes_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<u8*> free_;  // A stack, as the buffer used last is the likeliest to be in cache.
  u64 handed_out_bytes_ = 0;
};

}  // namespace gpusort
