#include "plan/stream_plan.hpp"

#include <algorithm>
#include <bit>

#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

u64 StreamPlan::passes(u64 inputs) const {
  u64 count = 1;
  for (; inputs > fan_in; inputs = ceil_div(inputs, fan_in)) ++count;
  return count;
}

StreamPlan plan_streams(u64 host_bytes, u64 inputs, u64 max_open, std::optional<u64> total_bytes) {
  const u64 for_reads = host_bytes / kStreamReadShare / StreamPlan::kReadsAhead;
  StreamPlan plan;
  plan.fan_in = std::max<u64>(std::min({inputs, max_open, for_reads / kMinStreamReadBytes}), 2);
  const u64 usual_input = std::max(total_bytes.value_or(kUnlimited) / inputs, kMinStreamReadBytes);
  plan.read_bytes =
      std::bit_floor(std::min({for_reads / plan.fan_in, usual_input, kCpuPieceBytes}));
  plan.write_bytes =
      std::min(std::bit_floor(host_bytes / kRingShare / StreamPlan::kWriteBuffers), kCpuPieceBytes);
  plan.record_bytes = host_bytes - plan.read_ring_bytes() - 2 * plan.write_ring_bytes();
  return plan;
}

}  // namespace gpusort
