#include "plan/scan_plan.hpp"

#include <algorithm>

#include "base/intrinsics.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

u64 scan_bytes(const Budget& budget) {
  const u64 best = budget.gpu_bytes ? kGpuScanBytes : budget.threads * kCpuScanBytesPerThread;
  const u64 cap = std::min(budget.host_bytes, budget.gpu_bytes.value_or(kUnlimited));
  return std::min({best, cap / kScanShare, budget.run_size});
}

u64 scan_workspace(const Plan& plan, u64 load_bytes, u64 longest_keys) {
  const u64 bytes = scan_bytes(plan.budget);
  return plan.footprint.workspace(
      {load_bytes, bytes / kScannedRecordBytes + 1, std::max(bytes, longest_keys)});
}

Plan plan_scan(const Plan& begun) {
  constexpr u64 kCountBytes = 32;  // For a count in front of the longest line.
  Plan plan{.budget = begun.budget,
            .footprint = begun.footprint,
            .piece_bytes = begun.piece_bytes,
            .ring_bytes = begun.ring_bytes,
            .batch_bytes = scan_bytes(begun.budget)};
  plan.max_record_bytes = std::max(begun.max_record_bytes + kCountBytes, plan.batch_bytes);
  const u64 keys = begun.max_record_bytes * (plan.footprint.keys_vary      ? 2
                                             : plan.footprint.records_vary ? 0
                                                                           : 1);
  plan.areas = {1, plan.max_record_bytes + kReadSlack,
                scan_workspace(plan, plan.max_record_bytes, keys)};
  return plan;
}

u64 verifier_host_bytes(const Budget& budget, u64 longest_record) {
  const u64 batch = scan_bytes(budget);
  const u64 scan = batch + Footprint().workspace({batch, batch / kScannedRecordBytes, batch});
  return std::min(budget.host_bytes / 8 * 3, 2 * scan + 4 * longest_record);
}

VerifierPlan plan_verifier(const Plan& plan, bool on_gpu) {
  Plan begun = plan;
  begun.budget.devices.resize(1);
  if (!on_gpu) begun.budget.gpu_bytes.reset();
  VerifierPlan verifier;
  verifier.output = plan_scan(begun);
  begun.footprint.keys_vary = false;
  verifier.input = plan_scan(begun);
  if (on_gpu) verifier.output.budget.gpu_bytes = verifier.gpu_bytes();
  return verifier;
}

}  // namespace gpusort
