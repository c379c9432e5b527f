// The memory for reading and writing compressed files, which comes off the top of the budget.
// These are pure functions.
#pragma once

#include <functional>

#include "plan/plan.hpp"

namespace gpusort {

struct DecoderPlan {
  u64 bytes = 0;  ///< Of each decoder.
  /// One decoder at a time may have this much more, for a window that no input started with.
  u64 spare_bytes = 0;
  u64 at_once = 1;

  [[nodiscard]] u64 total_bytes() const { return at_once * bytes + spare_bytes; }
};

/// Plans for up to `at_once` decoders of at least `least_bytes` each. Throws if the budget cannot
/// spare that for two decoders, or for one if `at_once` is 1.
[[nodiscard]] DecoderPlan plan_decoders(const Budget& budget, u64 least_bytes, u64 at_once);

/// As `plan_decoders`, for a sort of `inputs` compressed files. It needs only one decoder, and gets
/// one for each thread if their memory is to spare.
[[nodiscard]] DecoderPlan plan_sort_decoders(const Budget& budget, u64 least_bytes, u64 inputs);

/// Throws an Error that names a budget at which each of `inputs` decoders gets `needed` bytes.
[[noreturn]] void throw_decoders_need(u64 needed, u64 inputs);

/// The buffers between decoders that run at once and the sort.
struct BacklogPlan {
  u64 piece_bytes = 0;
  u64 bytes = 0;
};

/// Inputs that `may_interleave` need little room. Others need room for a run from each decoder.
[[nodiscard]] BacklogPlan plan_backlog(u64 host_bytes, const DecoderPlan& decoders, u64 input_bytes,
                                       bool may_interleave);

struct EncoderPlan {
  u64 frame_bytes = 0;
  unsigned workers = 1;
  u64 total_bytes = 0;
};

/// `worker_bytes(frame_bytes)` returns the memory that one compressing thread needs.
[[nodiscard]] EncoderPlan plan_encoder(const Budget& budget,
                                       const std::function<u64(u64)>& worker_bytes);

}  // namespace gpusort
