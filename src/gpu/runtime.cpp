#include "gpu/runtime.hpp"

#include <nvtx3/nvToolsExt.h>

#include <string>

#include "base/mention.hpp"
#include "gpu/driver.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpusort/error.hpp"

namespace gpusort {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, unless it is a sticky one.
  throw Error(ErrorCode::kGpu, std::string("the GPU failed: ") + cudaGetErrorString(status),
              "use " + mention(Setting::kBackend, "cpu") + " to sort without it");
}

Device::Device(int number) : ordinal(number) {
  check(Driver::get().retain_context(&context, number));
}

// A failed push is not reported here, because the CUDA call that needs the context then fails.
DeviceScope::DeviceScope(const Device& device) noexcept
    : is_pushed_(Driver::get().push_context(device.context) == CUDA_SUCCESS) {}

DeviceScope::~DeviceScope() {
  CUcontext popped = nullptr;
  if (is_pushed_) Driver::get().pop_context(&popped);
}

Stream::Stream(const Device& device) : device_(device) {
  const DeviceScope scope(device_);
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
}

Stream::~Stream() {
  const DeviceScope scope(device_);
  if (stream_ != nullptr) cudaStreamDestroy(stream_);
}

void Stream::finish() const {
  const DeviceScope scope(device_);
  check(cudaStreamSynchronize(stream_));
}

void Stream::drain() const noexcept {
  const DeviceScope scope(device_);
  cudaStreamSynchronize(stream_);
}

void Stream::copy(void* target, const void* source, u64 bytes) const {
  const DeviceScope scope(device_);
  copy_on_stream(target, source, bytes, stream_);
}

void copy_on_stream(void* target, const void* source, u64 bytes, void* stream) {
  if (bytes > 0)
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault,
                          static_cast<cudaStream_t>(stream)));
  wait_for_stream(stream);
}

void wait_for_stream(void* stream) {
  check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)));
}

int current_gpu() {
  CUdevice device = 0;
  try {
    CUcontext context = nullptr;
    if (Driver::is_loaded()) Driver::get().current_context(&context);
    return context != nullptr && Driver::get().context_device(&device) == CUDA_SUCCESS ? device : 0;
  } catch (const Error&) {
    return 0;  // The driver is too old, which `start_gpu` will report.
  }
}

StageTracer nvtx_tracer() {
  return {[](const char* stage) -> u64 { return nvtxRangeStartA(stage); },
          [](u64 range) { nvtxRangeEnd(range); }};
}

}  // namespace gpusort
