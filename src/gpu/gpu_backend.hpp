#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "base/stage_clock.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

/// Starts CUDA on the first GPU and returns its free memory. Throws Error, with the reason and the
/// remedy, if there is none that this build can use.
[[nodiscard]] u64 start_gpu();

/// The backend on the GPU that `start_gpu` found. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Backend> make_gpu_backend(const Plan& plan, ThreadPool& pool,
                                                        MemoryMeter& host_memory,
                                                        MemoryMeter& gpu_memory, StageClock& clock);

}  // namespace gpusort
