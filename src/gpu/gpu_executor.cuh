#pragma once

#include "backend/executor.hpp"
#include "base/object_pool.hpp"
#include "base/stage_clock.hpp"
#include "gpu/runtime.hpp"

namespace gpusort {

inline constexpr u32 kBlockThreads = 256;

__device__ inline u64 thread_index() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    for_each_kernel(u64 count, const __grid_constant__ Body body) {
  for (u64 i = thread_index(); i < count; i += u64{gridDim.x} * kBlockThreads) body(i);
}

/// Starts `body(i)` on a GPU thread for each i below `count`.
template <class Body>
void launch_for_each(const Stream& stream, u64 count, const Body& body) {
  if (count == 0) return;
  // Launching more blocks would take longer than running a short body.
  constexpr u64 kMaxBlocks = 1 << 16;
  const auto blocks = static_cast<unsigned>(min_of(ceil_div(count, kBlockThreads), kMaxBlocks));
  for_each_kernel<<<blocks, kBlockThreads, 0, stream.get()>>>(count, body);
  check(cudaGetLastError());
}

/// What an executor works with. All but the stream is shared by all work on one GPU.
struct GpuResources {
  const Stream& kernels;
  ObjectPool<Lane>& gather_lanes;  ///< Each with a buffer for a piece.
  ThreadPool& host_threads;
  StageClock& clock;
};

/// An Executor on one CUDA stream.
class GpuExecutor {
 public:
  static constexpr bool kIsHost = false;
  static constexpr u64 kScanBytes = 512;
  static constexpr u32 kTileRecords = 2048;  // Several tiles fit in one multiprocessor's memory.
  static constexpr u32 kMaxMergeRuns = 64;

  GpuExecutor(const GpuResources& gpu, Arena& workspace)
      : gpu_(gpu),
        workspace_(workspace),
        draining_(&gpu.kernels, [](const Stream* stream) { stream->drain(); }) {}

  [[nodiscard]] Arena& workspace() const { return workspace_; }
  [[nodiscard]] ThreadPool& host_threads() const { return gpu_.host_threads; }
  [[nodiscard]] DeviceScope activate() const { return DeviceScope(gpu_.kernels.device()); }
  [[nodiscard]] cudaStream_t stream() const { return gpu_.kernels.get(); }

  template <class Body>
  void for_each(u64 count, const Body& body, u64 /*grain*/ = 0) {
    launch_for_each(gpu_.kernels, count, body);
  }

  /// Calls one of CUB's algorithms, as `algorithm(scratch, scratch_bytes)`, with scratch memory.
  template <class Algorithm>
  void run_cub(const Algorithm& algorithm) {
    const Arena::Scope scope(workspace_);
    std::size_t bytes = 0;
    check(algorithm(nullptr, bytes));
    check(algorithm(workspace_.take<u8>(bytes), bytes));
  }

  void exclusive_sum(u64* values, u64 count);
  void copy_in(void* target, const void* source, u64 size) {
    gpu_.kernels.copy(target, source, size);
  }
  void copy_out(void* target, const void* source, u64 size) {
    gpu_.kernels.copy(target, source, size);
  }
  void finish() { gpu_.kernels.finish(); }

  void sort(const KeyTable& keys, u32* order, u32 count);
  void merge(const KeyTable& keys, const Tiles& tiles, u32* order);
  void gather(const SortedTable& sorted, u64 offset, MutableBytes target) const;
  /// The target must be aligned to 16 bytes, and is written up to the next such boundary.
  void gather_in_place(const SortedTable& sorted, u64 offset, MutableBytes target) const;

 private:
  GpuResources gpu_;
  Arena& workspace_;
  // After a failure, kernels may still use the workspace. The executor's last copy waits for them.
  std::shared_ptr<const Stream> draining_;
};

}  // namespace gpusort
