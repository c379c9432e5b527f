#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "base/stage_clock.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

/// The backend that works on the threads of `pool`. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(ThreadPool& pool, MemoryMeter& host_memory,
                                                        StageClock& clock);

}  // namespace gpusort
