#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "base/object_pool.hpp"
#include "base/stage_clock.hpp"
#include "codec/block_codec.hpp"
#include "pipeline/worker.hpp"
#include "run/compression_governor.hpp"

namespace gpusort {

/// Compresses the extents of runs where that pays, and decompresses them. Thread-safe. At most
/// `Plan::codecs` threads work at once.
class ExtentCodec {
 public:
  ExtentCodec(const Plan& plan, Backend& backend, StageClock& clock);

  /// Compresses `extent` in place if that pays and makes it smaller, and returns its size. See
  /// CompressionGovernor for `storage_seconds_per_byte`.
  [[nodiscard]] u64 shrink(MutableBytes extent, double storage_seconds_per_byte);

  /// Compresses a sample of `bytes` of a batch's result from `offset` on, only to measure it.
  /// Returns the fraction that is left.
  [[nodiscard]] double sample(const Batch& batch, u64 offset, u64 bytes);
  /// As CompressionGovernor::pays.
  [[nodiscard]] bool pays(double storage_seconds_per_byte) {
    return governor_.pays(storage_seconds_per_byte);
  }
  /// What `shrink` has saved.
  [[nodiscard]] u64 saved_bytes() const { return saved_bytes_; }

  /// Decompresses `stored` to `raw_size` bytes at `target`. Returns false if it is damaged.
  [[nodiscard]] bool upload(Bytes stored, const Address& target, u64 raw_size);

 private:
  struct Coder {
    BlockCodec codec;
    std::unique_ptr<Region> scratch;
  };

  /// Borrows a coder from the pool. A coder's scratch buffer is allocated on first use, since
  /// pinning is slow.
  [[nodiscard]] ObjectPool<Coder>::Handle take_coder();
  /// Returns the size of what it has put in `target`, or else that of `source`.
  [[nodiscard]] u64 compress(BlockCodec& codec, Bytes source, u8* target);

  const u64 extent_bytes_;
  Backend& backend_;
  StageClock& clock_;
  CompressionGovernor governor_;
  ObjectPool<Coder> coders_;
  std::atomic<u64> saved_bytes_ = 0;
};

}  // namespace gpusort
