#include "gpu/runtime.hpp"

#include <nvtx3/nvToolsExt.h>

#include <string>

#include "gpusort/error.hpp"

namespace gpusort {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, unless it is one that ruins the context.
  throw Error(ErrorCode::kGpu, std::string("the GPU failed: ") + cudaGetErrorString(status) +
                                   "; use --backend cpu to sort without it");
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream);
}

void Stream::finish() const { check(cudaStreamSynchronize(get())); }

void Stream::copy(void* target, const void* source, u64 bytes) const {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, get()));
  finish();
}

StageTracer nvtx_tracer() {
  return {[](const char* stage) -> u64 { return nvtxRangeStartA(stage); },
          [](u64 range) { nvtxRangeEnd(range); }};
}

}  // namespace gpusort
