// CUDA's errors and streams, in this project's terms.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "base/stage_clock.hpp"
#include "base/types.hpp"

namespace gpusort {

/// Throws Error unless `status` is success.
void check(cudaError_t status);

class Stream {
 public:
  Stream();

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  /// Waits for all work on the stream, and throws if any of it failed.
  void finish() const;
  /// Copies between any two memories, and waits.
  void copy(void* target, const void* source, u64 bytes) const;

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  };
  std::unique_ptr<CUstream_st, Destroy> stream_;
};

/// A stream that threads take turns on, so that their copies and kernels overlap while only so many
/// of them spin on the GPU.
struct Lane {
  Stream stream;
  u8* buffer = nullptr;  ///< In GPU memory, if its work needs one.
};

/// Shows stages as NVTX ranges.
[[nodiscard]] StageTracer nvtx_tracer();

}  // namespace gpusort
