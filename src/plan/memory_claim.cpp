#include "plan/memory_claim.hpp"

#include <algorithm>

#include "base/machine.hpp"
#include "plan/default_budget.hpp"

namespace gpusort {

u64 MemoryClaim::host_bytes(u64 file_bytes) {
  if (!host_) {
    const MemoryBound bound = memory_bound();
    host_ = take_slot(bound.name, bound.available, host_share);
  }
  return host_share(host_->available - std::min(host_->available, file_bytes), host_->number);
}

u64 MemoryClaim::gpu_bytes(const std::string& id, u64 free) {
  if (!gpus_.contains(id)) gpus_.emplace(id, take_slot("gpu-" + id, free, gpu_share));
  const Slot& slot = gpus_.at(id);
  return gpu_share(slot.available, slot.number);
}

MemoryClaim::Slot MemoryClaim::take_slot(const std::string& memory, u64 available,
                                         ShareOf share_of) {
  u64 number = 0;
  // Once the share is down to the minimum all further slots are alike, and need no lock.
  for (; share_of(available, number) > kMinBudget; ++number) {
    const std::string name = "gpusort/memory/" + std::to_string(number) + '/' + memory;
    if (std::optional<MachineLock> lock = MachineLock::try_take(name)) {
      locks_.push_back(std::move(*lock));
      break;
    }
  }
  return {number, available};
}

}  // namespace gpusort
