#pragma once

#include <atomic>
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

  /// Whether to compress the next block, if storage takes `seconds_per_byte` to write and as long
  /// again to read.
  [[nodiscard]] bool should_compress(double seconds_per_byte);
  /// The same by the measured rates alone, with no trial in case the data has changed.
  [[nodiscard]] bool pays(double seconds_per_byte);
  /// Records the result of compressing one block.
  void observe(u64 raw_bytes, u64 stored_bytes, double seconds);

 private:
  const SpillCompression choice_;
  const unsigned threads_;
  std::mutex mutex_;
  std::atomic<u64> blocks_ = 0;
  // Exponentially decaying sums over recent blocks.
  double saved_bytes_ = 0;
  double seconds_ = 0;
};

}  // namespace gpusort
