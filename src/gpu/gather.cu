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

void gather_on(const Stream& stream, const SortedTable& sorted, u64 offset, MutableBytes target) {
  launch_for_each(
      stream, ceil_div(target.size(), sizeof(uint4)),
      GatherVector{sorted, offset, target.size(), reinterpret_cast<uint4*>(target.data())});
  stream.finish();
}

}  // namespace

void GpuExecutor::gather_in_place(const SortedTable& sorted, u64 offset,
                                  MutableBytes target) const {
  const DeviceScope scope = activate();
  const auto busy = gpu_.clock.busy(Stage::kKernels);
  gather_on(gpu_.kernels, sorted, offset, target);
}

void GpuExecutor::gather(const SortedTable& sorted, u64 offset, MutableBytes target) const {
  const DeviceScope scope = activate();
  const ObjectPool<Lane>::Handle lane = gpu_.gather_lanes.take();
  auto busy = gpu_.clock.busy(Stage::kKernels);
  gather_on(lane->stream, sorted, offset, {lane->buffer, target.size()});
  busy = gpu_.clock.busy(Stage::kDownload);
  lane->stream.copy(target.data(), lane->buffer, target.size());
}

}  // namespace gpusort
