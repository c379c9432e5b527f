// Gathering a piece of the result, and sending it to the host.
#include "backend/gather.hpp"
#include "gpu/gpu_executor.cuh"

namespace gpusort {
namespace {

/// Each thread assembles one 16-byte store, so that a warp's stores are coalesced.
struct GatherVector {
  SortedTable sorted;
  u64 offset;
  u64 size;
  uint4* out;

  __device__ void operator()(u64 i) const {
    uint4 vector{};
    const u64 begin = i * sizeof vector;
    gather_bytes(sorted, offset + begin, min_of<u64>(sizeof vector, size - begin),
                 reinterpret_cast<u8*>(&vector));
    out[i] = vector;
  }
};

}  // namespace

void GpuExecutor::gather(const SortedTable& sorted, u64 offset, MutableBytes target) const {
  const DeviceScope scope = activate();
  const ObjectPool<Lane>::Handle lane = gpu_.gather_lanes.take();
  auto busy = gpu_.clock.busy(Stage::kKernels);
  launch_for_each(
      lane->stream, ceil_div(target.size(), sizeof(uint4)),
      GatherVector{sorted, offset, target.size(), reinterpret_cast<uint4*>(lane->buffer)});
  lane->stream.finish();
  busy = gpu_.clock.busy(Stage::kDownload);
  lane->stream.copy(target.data(), lane->buffer, target.size());
}

}  // namespace gpusort
