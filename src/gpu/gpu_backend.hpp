#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "base/stage_clock.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

/// This thread's current CUDA device, or 0 if it has none. It does not initialise CUDA.
[[nodiscard]] int current_gpu();

/// Starts CUDA on a GPU and returns its free memory. Throws Error, with the reason and the
/// remedy, if there is none that this build can use.
[[nodiscard]] u64 start_gpu(int device = 0);

/// The backend on a GPU that was started. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Backend> make_gpu_backend(int device, const Plan& plan,
                                                        ThreadPool& pool, MemoryMeter& host_memory,
                                                        MemoryMeter& gpu_memory, StageClock& clock);

/// Copies between any host or GPU addresses on a caller's `cudaStream_t`, and waits for the copy.
void copy_on_stream(void* target, const void* source, u64 bytes, void* stream);
void wait_for_stream(void* stream);

}  // namespace gpusort
