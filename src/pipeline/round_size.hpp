// How much the inputs of a merge offer in a round.
#pragma once

#include <vector>

#include "plan/stream_plan.hpp"

namespace gpusort {

/// A round costs what is offered, and gains what is taken. Each input wishes for a few times what
/// it gave last, so one that waits offers only its first record. But inputs that alternate advance
/// only if all offer much at once. So once rounds have wasted enough, a *probe* has all make full
/// offers.
class RoundSize {
 public:
  explicit RoundSize(const StreamPlan& plan);

  /// The size of each input's offer, for the sizes that they wish for.
  [[nodiscard]] std::vector<u64> grant(std::vector<u64> wishes) const;

  /// `head_bytes` is the size of the offers' first records, which no round can do without.
  void after_round(u64 offered_bytes, u64 head_bytes, u64 taken_bytes);
  /// For a round whose keys the workspace could not hold.
  void after_overflow(u64 offered_bytes);

 private:
  const u64 usual_bytes_;
  const u64 buffer_bytes_;
  u64 room_bytes_;                  // For all offers together. Probes that gain little double it.
  u64 fitting_bytes_ = kUnlimited;  // It halves after an overflow, and grows back slowly.
  u64 head_bytes_ = 0;
  u64 wasted_bytes_ = 0;  // Since the last probe or good round.
  bool is_probe_ = true;
};

}  // namespace gpusort
