#include "pipeline/resources.hpp"

#include <algorithm>

#include "cpu/cpu_backend.hpp"
#include "gpu/gpu_backend.hpp"

namespace gpusort {

Resources::Resources(const Plan& plan, MemoryMeter& host_memory, StageClock& clock,
                     const std::atomic<bool>* cancelled)
    : held_bytes_(plan.budget.held_bytes),
      host_memory_(host_memory),
      pool_(plan.budget.threads, cancelled) {
  host_memory_.set_limits(plan.budget.host_bytes - plan.unmetered_bytes(), plan.budget.host_bytes);
  if (!plan.on_gpu()) {
    backends_.push_back(make_cpu_backend(pool_, host_memory_, clock));
    return;
  }
  const std::vector<int>& devices = plan.budget.devices;
  for (const int device : devices) {
    const u64 cap = plan.budget.gpu_bytes.value_or(0) * std::ranges::count(devices, device);
    MemoryMeter& meter = gpu_memory_[device];
    meter.set_limits(cap, cap);
    backends_.push_back(make_gpu_backend(device, plan, pool_, host_memory_, meter, clock));
  }
}

void Resources::report(Stats& stats) const {
  stats.backend = backends_.front()->name();
  stats.peak_host_bytes = held_bytes_ + host_memory_.peak();
  for (const auto& [device, meter] : gpu_memory_)
    stats.peak_gpu_bytes = std::max(stats.peak_gpu_bytes, meter.peak());
}

}  // namespace gpusort
