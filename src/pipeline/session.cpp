#include "pipeline/session.hpp"

#include <algorithm>

namespace gpusort {
namespace {

u64 index_buffer_bytes(const Plan& plan) { return std::min(plan.index_bytes / 8, kMiB); }

}  // namespace

void BackendMemory::arrange(const Areas& areas) {
  if (loads() >= areas.loads && loads_[0]->capacity() >= areas.load_bytes &&
      workspace_->capacity() >= areas.workspace_bytes) {
    return;
  }
  loads_.clear();
  workspace_ = std::make_unique<Arena>(backend_.make_region(areas.workspace_bytes));
  while (loads() < areas.loads) loads_.push_back(backend_.make_region(areas.load_bytes));
}

u8* BackendMemory::load(unsigned index, u64 bytes) {
  loads_[index]->commit(bytes + kReadSlack);
  return loads_[index]->data();
}

Session::Session(const BatchRules& batch_rules, Backend& chosen_backend, ThreadPool& threads,
                 Io& engines, MemoryMeter& host_memory, const std::vector<std::string>& temp_dirs,
                 Options::ProgressCallback on_progress, ResumeFolder* resume_folder)
    : rules(batch_rules),
      plan(rules.plan),
      backend(chosen_backend),
      pool(threads),
      clock(engines.clock()),
      progress(std::move(on_progress)),
      folder(resume_folder),
      memory(backend),
      outgoing(make_ring(Backend::Staging::kReadable)),
      codec(plan, backend, clock),
      spill(plan, temp_dirs, engines, host_memory, pool),
      index(folder != nullptr ? FrameLog(folder->open_index(), index_buffer_bytes(plan))
                              : FrameLog(temp_dirs.front(), index_buffer_bytes(plan))) {
  if (folder == nullptr) return;
  spill.adopt(folder->open_data());
  dropped_hash = folder->manifest().dropped_hash;
}

void Session::checkpoint(Manifest::Step step, const Run& run) {
  Manifest& manifest = folder->manifest();
  if (index.end() != manifest.index_bytes) {
    manifest.data_bytes = spill.sync();
    index.sync();
    manifest.index_bytes = index.end();
  }
  manifest.dropped_hash = dropped_hash;
  folder->record(step, run);
}

std::unique_ptr<BufferRing> Session::make_ring(Backend::Staging use) const {
  return std::make_unique<BufferRing>(backend.make_staging(plan.ring_bytes, use), plan.piece_bytes);
}

}  // namespace gpusort
