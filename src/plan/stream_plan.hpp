// The sizes for merging inputs that are in order already. This is a pure function.
#pragma once

#include "plan/plan.hpp"

namespace gpusort {

struct StreamPlan {
  Plan batches;
  u64 fan_in = 0;  ///< The inputs that are open at once, two at least.
  /// Host memory for what has been read of the inputs and not yet merged. Half of it is shared out
  /// evenly, and the rest is for records that are longer than their input's share.
  u64 buffer_bytes = 0;

  /// The most by which a buffer grows at a time.
  [[nodiscard]] u64 step_bytes() const { return batches.max_record_bytes / 16; }
  /// The passes that `inputs` take, unless long records force more.
  [[nodiscard]] u64 passes(u64 inputs) const;
  /// The most host memory that the merge can take.
  [[nodiscard]] u64 host_bytes() const;
};

/// At most `max_open` of the `inputs` can be open at once. A merge that `drops_duplicates` holds
/// back one record. Throws as `begin_plan` does.
[[nodiscard]] StreamPlan plan_streams(Budget budget, const Workload& workload, u64 inputs,
                                      u64 max_open, bool drops_duplicates);

}  // namespace gpusort
