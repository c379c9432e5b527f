#include "job/execution.hpp"

namespace gpusort {

Engine::Engine(const EngineSetup& setup, Plan chosen_plan)
    : plan(std::move(chosen_plan)),
      io(setup.io),
      resources(plan, setup.host_memory, setup.io.clock(), setup.cancelled),
      session({setup.schema, plan, setup.options.verify()}, resources.backends(), resources.pool(),
              setup.io, setup.host_memory, setup.temp_dirs, setup.options.progress_callback(),
              setup.files, setup.folder),
      pipeline(session, setup.staging, setup.origins) {}

void Engine::report(Stats& stats) const {
  stats.io = io.name();
  resources.report(stats);
  pipeline.report(stats);
}

std::unique_ptr<Engine> start_engine(const EngineSetup& setup, const Budget& budget,
                                     const Workload& workload, u64 read_ahead,
                                     const std::function<void(Plan&)>& review) {
  const auto start = [&](Plan plan) {
    review(plan);
    return std::make_unique<Engine>(setup, std::move(plan));
  };
  try {
    return start(choose_plan(setup.options, budget, workload, read_ahead));
  } catch (const Error& failure) {
    if (!gives_way_to_cpu(setup.options, failure)) throw;
  }
  Budget on_cpu = budget;
  on_cpu.held_bytes += read_ahead;
  return start(make_plan(on_cpu, workload));
}

}  // namespace gpusort
