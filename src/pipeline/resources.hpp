#pragma once

#include <map>
#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "base/stage_clock.hpp"
#include "base/thread_pool.hpp"
#include "gpusort/error.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// The threads and the backends of one plan, which must outlive them, and the memory they have
/// used.
class Resources {
 public:
  /// See ThreadPool for `cancelled`.
  Resources(const Plan& plan, MemoryMeter& host_memory, StageClock& clock,
            const std::atomic<bool>* cancelled = nullptr);

  [[nodiscard]] ThreadPool& pool() { return pool_; }
  [[nodiscard]] std::span<const std::unique_ptr<Backend>> backends() { return backends_; }
  void report(Stats& stats) const;

 private:
  u64 held_bytes_;
  MemoryMeter& host_memory_;
  std::map<int, MemoryMeter> gpu_memory_;
  ThreadPool pool_;
  std::vector<std::unique_ptr<Backend>> backends_;
};

}  // namespace gpusort
