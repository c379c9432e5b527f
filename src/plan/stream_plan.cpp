#include "plan/stream_plan.hpp"

#include <algorithm>

#include "base/intrinsics.hpp"
#include "plan/scan_plan.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

u64 StreamPlan::passes(u64 inputs) const {
  u64 count = 1;
  for (; inputs > fan_in; inputs = ceil_div(inputs, fan_in)) ++count;
  return count;
}

u64 StreamPlan::host_bytes() const {
  return batches.unmetered_bytes() + batches.ring_bytes + buffer_bytes +
         (batches.on_gpu() ? 0 : batches.areas.total());
}

StreamPlan plan_streams(Budget budget, const Workload& workload, u64 inputs, u64 max_open,
                        bool drops_duplicates) {
  // Two of the longest records lie in their buffers and again in the load, and have keys.
  budget.longest_records = kRecordShare;
  budget.devices.resize(1);
  StreamPlan plan{begin_plan(budget, workload)};
  Plan& batches = plan.batches;
  const u64 longest = batches.max_record_bytes;
  batches.batch_bytes = scan_bytes(budget);
  plan.buffer_bytes = 2 * (longest + plan.step_bytes());
  plan.fan_in = std::max<u64>(
      std::min({inputs, max_open, kMaxStreams, plan.buffer_bytes / 2 / kMinStreamReadBytes}), 2);

  const u64 load_bytes = plan.buffer_bytes + (drops_duplicates ? longest : 0) + 2 * kReadSlack;
  batches.areas = {1, load_bytes, 0};
  const u64 room = batches.on_gpu() ? batches.gpu_area_bytes() : budget.host_bytes;
  const u64 taken = batches.on_gpu() ? load_bytes : plan.host_bytes();
  batches.areas.workspace_bytes =
      std::clamp(room - std::min(room, taken),
                 batches.footprint.workspace({load_bytes}) + Footprint::kConstantBytes / 2,
                 scan_workspace(batches, load_bytes, 4 * longest));
  return plan;
}

}  // namespace gpusort
