#include "run/codec_chooser.hpp"

#include <algorithm>
#include <utility>

#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

CodecChooser::CodecChooser()
    : zstd_{kAssumedBytes, kAssumedBytes, kAssumedBytes, kAssumedBytes / kAssumedGpuZstdRate},
      ans_{kAssumedBytes, kAssumedBytes * kAssumedAnsExcess, kAssumedBytes,
           kAssumedBytes / kAssumedAnsRate} {}

bool CodecChooser::may_shrink() const { return sampled_ < kWorthwhileFraction; }

Packing CodecChooser::choose(std::span<const Packing> codecs, double seconds_per_byte) const {
  Packing best = Packing::kRaw;
  double least = 2 * seconds_per_byte * kWorthwhileFraction;
  for (const Packing codec : codecs) {
    const Record& record = codec == Packing::kAns ? ans_ : zstd_;
    const double storing = seconds_per_byte * sampled_ * record.stored_bytes / record.sampled_bytes;
    // The GPU compresses one tray while another is written, and decompresses far faster.
    const double seconds = std::max(record.seconds / record.raw_bytes, storing) + storing;
    if (seconds >= least) continue;
    least = seconds;
    best = codec;
  }
  return best;
}

void CodecChooser::observe(Packing codec, u64 raw_bytes, u64 stored_bytes, double seconds) {
  Record& record = codec == Packing::kAns ? ans_ : zstd_;
  const auto add = [](double& sum, double value) { sum = sum * kRateMemory + value; };
  add(record.stored_bytes, static_cast<double>(stored_bytes));
  add(record.sampled_bytes, static_cast<double>(raw_bytes) * sampled_);
  if (!std::exchange(record.is_loaded, true)) return;
  add(record.raw_bytes, static_cast<double>(raw_bytes));
  add(record.seconds, seconds);
}

}  // namespace gpusort
