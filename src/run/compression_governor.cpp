#include "run/compression_governor.hpp"

#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

bool CompressionGovernor::should_compress(double seconds_per_byte) {
  if (choice_ != SpillCompression::kAuto) return choice_ == SpillCompression::kZstd;
  return seconds_per_byte > 0 && (blocks_++ % kBlocksPerProbe == 0 || pays(seconds_per_byte));
}

bool CompressionGovernor::pays(double seconds_per_byte) {
  const std::lock_guard lock(mutex_);
  const double gain = 2 * saved_bytes_ * seconds_per_byte;
  return gain > seconds_ * kRoundTripCost / threads_;
}

void CompressionGovernor::observe(u64 raw_bytes, u64 stored_bytes, double seconds) {
  const std::lock_guard lock(mutex_);
  saved_bytes_ = saved_bytes_ * kRateMemory + static_cast<double>(raw_bytes - stored_bytes);
  seconds_ = seconds_ * kRateMemory + seconds;
}

}  // namespace gpusort
