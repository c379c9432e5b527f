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
  gpu_.gather_lanes.run([&](const Stream& stream, unsigned lane) {
    u8* buffer = gpu_.lane_buffers + lane * gpu_.piece_bytes;
    auto busy = gpu_.clock.busy(Stage::kKernels);
    launch_for_each(stream, ceil_div(target.size(), sizeof(uint4)),
                    GatherVector{sorted, offset, target.size(), reinterpret_cast<uint4*>(buffer)});
    stream.finish();
    busy = gpu_.clock.busy(Stage::kDownload);
    stream.copy(target.data(), buffer, target.size());
  });
}

}  // namespace gpusort
