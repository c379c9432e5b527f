// CUDA's errors and streams, in this project's terms.
#pragma once

#include <cuda_runtime_api.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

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

/// A few streams that threads take turns on, so that their copies and kernels overlap while only so
/// many threads spin on the GPU. Thread-safe.
class Lanes {
 public:
  explicit Lanes(unsigned count);

  /// Waits for a free lane, and calls `work(stream, lane)`.
  template <class Work>
  void run(const Work& work) {
    const Turn turn(*this);
    work(streams_[turn.lane], turn.lane);
  }

 private:
  struct Turn {
    explicit Turn(Lanes& all);
    ~Turn();
    Lanes& lanes;
    unsigned lane = 0;
  };

  std::vector<Stream> streams_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<unsigned> free_;
};

}  // namespace gpusort
