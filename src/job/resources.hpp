// From options, and what this machine has, to a backend and a plan.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "base/stage_clock.hpp"
#include "base/thread_pool.hpp"
#include "gpusort/error.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// The host's share of the budget. It starts no GPU. Each call counts as another sort, and so gets
/// a smaller default while earlier budgets live. A sort that asks again passes its first `claim`.
[[nodiscard]] Budget host_budget(const Options& options,
                                 std::shared_ptr<MemoryClaim> claim = nullptr);

/// The folders to spill to, for a sort whose output lies in `output_folder` if it is a file.
[[nodiscard]] std::vector<std::string> temp_folders(
    const Options& options, const std::optional<std::string>& output_folder);

/// Whether `choose_plan` will try to start CUDA.
[[nodiscard]] bool wants_gpu(const Options& options, const Budget& budget,
                             const Workload& workload);

/// Whether `failure` is a GPU's, and the options allow the CPU instead. If so, it gives a note.
[[nodiscard]] bool gives_way_to_cpu(const Options& options, const Error& failure);

/// Chooses the backend, starting CUDA if that is worth it, and plans for it. `read_ahead` is the
/// memory that holds input by now, which only a GPU has no use for. `budget` must come from
/// `host_budget`.
[[nodiscard]] Plan choose_plan(const Options& options, Budget budget, const Workload& workload,
                               u64 read_ahead = 0);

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
