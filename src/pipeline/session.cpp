#include "pipeline/session.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

u64 index_buffer_bytes(const Plan& plan) { return std::min(plan.index_bytes / 8, kMiB); }

std::deque<Worker> workers_on(std::span<const std::unique_ptr<Backend>> backends) {
  std::deque<Worker> workers;
  for (const std::unique_ptr<Backend>& backend : backends)
    workers.emplace_back(*backend, static_cast<u32>(workers.size()));
  return workers;
}

}  // namespace

Session::Session(const BatchRules& batch_rules, std::span<const std::unique_ptr<Backend>> backends,
                 ThreadPool& threads, Io& engines, MemoryMeter& host_memory,
                 const std::vector<std::string>& temp_dirs, Options::ProgressCallback on_progress,
                 Options::NoteCallback on_note, Journal& sort_journal)
    : rules(batch_rules),
      plan(rules.plan),
      pool(threads),
      clock(engines.clock()),
      progress(std::move(on_progress)),
      note(std::move(on_note)),
      journal(sort_journal),
      workers(workers_on(backends)),
      outgoing(make_ring(Backend::Staging::kReadable)),
      codec(plan, *backends.front(), clock),
      packing(plan, workers, codec, plan.budget.keeps_runs),
      gpu_tier(workers, plan.gpu_tier_bytes),
      gpu_uploaders(static_cast<unsigned>(kGpuUploadLanes * workers.size())),
      spill(plan, temp_dirs, engines, host_memory),
      index(temp_dirs.front(), index_buffer_bytes(plan)),
      dropped_hash(journal.recover().dropped_hash) {
  if (plan.gpu_tier_bytes > 0) spill.attach(gpu_tier);
  if (std::optional<RunFiles> files = journal.open_run_files()) {
    spill.adopt(std::move(files->data));
    index.adopt(std::move(files->index));
  }
}

std::unique_ptr<BufferRing> Session::make_ring(Backend::Staging use) const {
  return std::make_unique<BufferRing>(workers.front().backend().make_staging(plan.ring_bytes, use),
                                      plan.piece_bytes);
}

void Session::arrange(const Areas& areas) {
  for (Worker& worker : workers) worker.arrange(areas);
}

Address Session::load(u64 turn, u64 bytes) {
  Worker& owner = worker(turn);
  const auto slot = static_cast<unsigned>(turn / workers.size() % owner.loads());
  return {&owner, owner.load(slot, bytes), slot};
}

double Session::seconds_per_byte() const {
  const double for_pcie = plan.on_gpu() && gpu_tier.is_full() ? 1 / tuning::kPcieRate : 0;
  return std::max(spill.seconds_per_byte(), for_pcie);
}

}  // namespace gpusort
