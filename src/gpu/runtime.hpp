// CUDA's errors and streams, in this project's terms.
#pragma once

#include <cuda_runtime_api.h>

#include <utility>

#include "base/stage_clock.hpp"
#include "base/types.hpp"

struct CUctx_st;

namespace gpusort {

/// Throws Error unless `status` is success.
void check(cudaError_t status);

/// A GPU, by its primary context, which then lasts as long as the process.
struct Device {
  /// The runtime must have started.
  explicit Device(int number);

  int ordinal;
  CUctx_st* context = nullptr;
};

/// Makes a GPU current on this thread for the scope's lifetime, then restores the previous context.
/// Unlike `cudaSetDevice`, it can also restore having no context.
class DeviceScope {
 public:
  explicit DeviceScope(const Device& device) noexcept;
  DeviceScope(DeviceScope&& other) noexcept : is_pushed_(std::exchange(other.is_pushed_, false)) {}
  ~DeviceScope();

 private:
  bool is_pushed_;
};

/// A CUDA stream. Every function except `get` works on any thread, whatever its current GPU.
class Stream {
 public:
  explicit Stream(const Device& device);
  Stream(Stream&& other) noexcept
      : device_(other.device_), stream_(std::exchange(other.stream_, nullptr)) {}
  ~Stream();

  [[nodiscard]] const Device& device() const { return device_; }

  [[nodiscard]] cudaStream_t get() const { return stream_; }
  /// Waits for all work on the stream, and throws if any of it failed.
  void finish() const;
  /// Likewise, but ignores failures.
  void drain() const noexcept;
  /// Copies between any host or GPU addresses, and waits.
  void copy(void* target, const void* source, u64 bytes) const;

 private:
  Device device_;
  cudaStream_t stream_ = nullptr;
};

/// A stream in a pool. Threads borrow lanes so that their copies and kernels overlap, and the
/// pool's size limits how many threads spin waiting for the GPU.
struct Lane {
  Stream stream;
  u8* buffer = nullptr;  ///< In GPU memory, if its work needs one.
};

/// Shows stages as NVTX ranges.
[[nodiscard]] StageTracer nvtx_tracer();

}  // namespace gpusort
