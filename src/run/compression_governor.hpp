#pragma once

#include <mutex>

#include "base/types.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// Decides for each block whether compressing it takes less time than it saves. Thread-safe.
class CompressionGovernor {
 public:
  /// `threads` can compress at once.
  CompressionGovernor(SpillCompression choice, unsigned threads)
      : choice_(choice), threads_(threads) {}

  /// For storage that takes `seconds_per_byte` to write, and as long again to read.
  [[nodiscard]] bool should_compress(double seconds_per_byte);
  /// Tells it how a block went.
  void observe(u64 raw_bytes, u64 stored_bytes, double seconds);

 private:
  const SpillCompression choice_;
  const unsigned threads_;
  std::mutex mutex_;
  u64 blocks_ = 0;
  // Sums over recent blocks, in which each weighs more than the one before.
  double saved_bytes_ = 0;
  double seconds_ = 0;
};

}  // namespace gpusort
