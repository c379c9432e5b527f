#include "plan/default_budget.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

u64 host_share(u64 available, u64 slot) {
  return std::max(available / ((slot + 1) * (slot + 2)), kMinBudget);
}

u64 usable_gpu_bytes(u64 free) { return free / 10 * 9; }

u64 gpu_share(u64 free, u64 slot) {
  const u64 usable = usable_gpu_bytes(free);
  return slot == 0 ? std::max(usable, kMinBudget) : host_share(free - usable, slot);
}

u64 plain_gpu_bytes(const Workload& workload) {
  // The whole input may be one record.
  const u64 longest = std::min(workload.input_bytes.value_or(0), kUnlimited / kRecordShare);
  return std::max(longest * kRecordShare,
                  workload.size_is_certain ? kPlainGpuBytesForFile : kPlainGpuBytesForStream);
}

u64 integrated_gpu_share(u64 host_default, u64 host_cap) {
  return std::max(host_default - std::min(host_default, host_cap), kMinBudget);
}

u64 cede_to_integrated_gpu(Budget& budget, u64 gpu_bytes, bool is_explicit, u64 read_ahead) {
  // The rings and the index take up to a third of the budget beside the input that was read ahead.
  const u64 kept = std::max(kHeldShare * budget.held_bytes + read_ahead / 2 * 3, kMinBudget);
  const u64 spare = budget.host_bytes - std::min(budget.host_bytes, kept);
  const u64 cap = std::max(
      is_explicit ? gpu_bytes : std::min({gpu_bytes, budget.host_bytes / 2, spare}), kMinBudget);
  budget.host_bytes -= std::min(cap, spare);
  budget.threads = usable_threads(budget.host_bytes, budget.threads);
  return cap;
}

}  // namespace gpusort
