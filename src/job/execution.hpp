#pragma once

#include <functional>
#include <memory>

#include "job/resources.hpp"
#include "pipeline/pipeline.hpp"

namespace gpusort {

/// What an Engine works with. All of it must outlive that.
struct EngineSetup {
  const Schema& schema;
  const Options& options;
  const std::vector<std::string>& temp_dirs;
  const std::vector<Origin>& origins;
  Io& io;
  MemoryMeter& host_memory;
  const RunFiles* files = nullptr;
  ResumeFolder* folder = nullptr;
  Backend::Staging staging = Backend::Staging::kReadable;
  const std::atomic<bool>* cancelled = nullptr;
};

/// A plan, and the pipeline that follows it.
struct Engine {
  Engine(const EngineSetup& setup, Plan chosen_plan);

  void report(Stats& stats) const;

  const Plan plan;
  const Io& io;
  Resources resources;
  Session session;
  Pipeline pipeline;
};

/// Chooses the backend and starts on it. Unless the options insist on a GPU, one that fails
/// meanwhile gives way to the CPU. See `choose_plan` for `read_ahead`. `review` sees each plan
/// first, and may change how it compresses.
[[nodiscard]] std::unique_ptr<Engine> start_engine(
    const EngineSetup& setup, const Budget& budget, const Workload& workload, u64 read_ahead = 0,
    const std::function<void(Plan&)>& review = [](Plan&) {});

}  // namespace gpusort
