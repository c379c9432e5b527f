#include "gpu/runtime.hpp"

#include <numeric>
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

Lanes::Lanes(unsigned count) : streams_(count), free_(count) {
  std::iota(free_.begin(), free_.end(), 0);
}

Lanes::Turn::Turn(Lanes& all) : lanes(all) {
  std::unique_lock lock(lanes.mutex_);
  lanes.freed_.wait(lock, [&] { return !lanes.free_.empty(); });
  lane = lanes.free_.back();
  lanes.free_.pop_back();
}

Lanes::Turn::~Turn() {
  const std::lock_guard lock(lanes.mutex_);
  lanes.free_.push_back(lane);
  lanes.freed_.notify_one();
}

}  // namespace gpusort
