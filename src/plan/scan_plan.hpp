// The sizes for going through records in batches without sorting them. These are pure functions.
#pragma once

#include "plan/plan.hpp"

namespace gpusort {

/// The size of a batch that is only passed through.
[[nodiscard]] u64 scan_bytes(const Budget& budget);
/// The workspace for such a batch, which may hold `longest_keys` bytes of keys beyond the usual.
[[nodiscard]] u64 scan_workspace(const Plan& plan, u64 load_bytes, u64 longest_keys);

/// Returns the plan of a RecordScan. It takes the budget, the rings and the longest record from
/// `begun`, the result of `begin_plan` or `make_plan`.
[[nodiscard]] Plan plan_scan(const Plan& begun);

/// The two scans of a verifier. They share one backend.
struct VerifierPlan {
  Plan input;  ///< It needs no keys.
  Plan output;

  [[nodiscard]] u64 gpu_bytes() const {
    return output.gpu_bytes() + input.areas.total() + 2 * kGpuPageBytes;
  }
};

/// The host memory to lend to a verifier: for the batches of both scans, and for two records and
/// their keys at the largest size that a sort can merge.
[[nodiscard]] u64 verifier_host_bytes(const Budget& budget, u64 longest_record);

/// Plans to verify the work of `plan` on its first GPU, or else on the CPU.
[[nodiscard]] VerifierPlan plan_verifier(const Plan& plan, bool on_gpu);

}  // namespace gpusort
