// The memory for reading and writing compressed files, which comes off the top of the budget.
// These are pure functions.
#pragma once

#include <functional>

#include "plan/plan.hpp"

namespace gpusort {

struct DecoderPlan {
  u64 bytes = 0;  ///< Of each decoder.
  unsigned threads = 0;
  u64 at_once = 1;
};

/// Plans for up to `at_once` decoders of at least `least_bytes` each. Throws if the budget cannot
/// spare that for two decoders, or for one if `at_once` is 1.
[[nodiscard]] DecoderPlan plan_decoders(const Budget& budget, u64 least_bytes, u64 at_once);

struct EncoderPlan {
  u64 frame_bytes = 0;
  unsigned workers = 1;
  u64 total_bytes = 0;
};

/// `worker_bytes(frame_bytes)` returns the memory that one compressing thread needs.
[[nodiscard]] EncoderPlan plan_encoder(const Budget& budget,
                                       const std::function<u64(u64)>& worker_bytes);

}  // namespace gpusort
