#pragma once

#include <span>

#include "run/run.hpp"

namespace gpusort {

/// Chooses the codec with which a GPU packs the next extents, from the rates that it has measured.
/// One thread at a time.
class CodecChooser {
 public:
  CodecChooser();

  /// Records what zstd has left of a sample of the next extents, as a fraction. Each codec is
  /// expected to do as much better or worse than the sample as it has before.
  void sample(double fraction) { sampled_ = fraction; }
  /// Whether that sample shrank enough for any codec to be worth a try.
  [[nodiscard]] bool may_shrink() const;

  /// Returns the one of `codecs` that takes least time, or `kRaw`. Storage takes `seconds_per_byte`
  /// to write, and as long again to read.
  [[nodiscard]] Packing choose(std::span<const Packing> codecs, double seconds_per_byte) const;

  void observe(Packing codec, u64 raw_bytes, u64 stored_bytes, double seconds);

 private:
  /// Exponentially decaying sums over recent trays.
  struct Record {
    double raw_bytes = 0;
    double stored_bytes = 0;
    double sampled_bytes = 0;  ///< What the samples predicted for them.
    double seconds = 0;
    bool is_loaded = false;  ///< The first call also loads the codec's kernels.
  };

  double sampled_ = 1;
  Record zstd_;
  Record ans_;
};

}  // namespace gpusort
