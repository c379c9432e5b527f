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

/// Plans for up to `at_once` decoders, and for two at least if that is more than one. Each needs
/// `least_bytes`. Throws if the budget cannot spare that.
[[nodiscard]] DecoderPlan plan_decoders(const Budget& budget, u64 least_bytes, u64 at_once);

struct EncoderPlan {
  u64 frame_bytes = 0;
  unsigned workers = 1;
  u64 total_bytes = 0;
};

/// `worker_bytes` gives a worker's memory for a size of frames.
[[nodiscard]] EncoderPlan plan_encoder(const Budget& budget,
                                       const std::function<u64(u64)>& worker_bytes);

}  // namespace gpusort
