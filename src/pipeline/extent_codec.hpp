#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "base/object_pool.hpp"
#include "base/stage_clock.hpp"
#include "codec/block_codec.hpp"
#include "pipeline/worker.hpp"
#include "run/compression_governor.hpp"

namespace gpusort {

/// Compresses the extents of runs where that pays, and brings them back. Thread-safe, with as many
/// threads at work at once as the plan has codecs.
class ExtentCodec {
 public:
  ExtentCodec(const Plan& plan, Backend& backend, StageClock& clock);

  /// Compresses `extent` in place if that pays and makes it smaller, and returns its size. See
  /// CompressionGovernor for the rate.
  [[nodiscard]] u64 shrink(MutableBytes extent, double storage_seconds_per_byte);

  /// Decompresses `stored` to `raw_size` bytes at `target`. Returns false if it is damaged.
  [[nodiscard]] bool upload(Bytes stored, const Address& target, u64 raw_size);

 private:
  struct Coder {
    BlockCodec codec;
    std::unique_ptr<Region> scratch;
  };

  /// Its scratch buffer is made when it is first taken, since pinning is slow.
  [[nodiscard]] ObjectPool<Coder>::Handle take_coder();

  const u64 extent_bytes_;
  Backend& backend_;
  StageClock& clock_;
  CompressionGovernor governor_;
  ObjectPool<Coder> coders_;
};

}  // namespace gpusort
