#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "base/buffer_ring.hpp"
#include "io/engine.hpp"
#include "pipeline/extent_codec.hpp"
#include "run/frame_log.hpp"
#include "run/resume_folder.hpp"
#include "run/spill_store.hpp"

namespace gpusort {

/// A backend's memory, divided as a plan says.
class BackendMemory {
 public:
  explicit BackendMemory(Backend& backend) : backend_(backend) {}

  /// Provides at least `areas`, and keeps what there is if that will do. No batch may be open.
  void arrange(const Areas& areas);

  [[nodiscard]] unsigned loads() const { return static_cast<unsigned>(loads_.size()); }
  /// Makes the first `bytes` of a load usable, and returns it.
  [[nodiscard]] u8* load(unsigned index, u64 bytes);
  [[nodiscard]] Arena& workspace() { return *workspace_; }

 private:
  Backend& backend_;
  std::vector<std::unique_ptr<Region>> loads_;
  std::unique_ptr<Arena> workspace_;
};

/// What the stages of one sort share. The references must outlive it.
struct Session {
  Session(const BatchRules& batch_rules, Backend& chosen_backend, ThreadPool& threads, Io& engines,
          MemoryMeter& host_memory, const std::vector<std::string>& temp_dirs,
          Options::ProgressCallback on_progress, ResumeFolder* resume_folder = nullptr);

  /// Makes the runs so far durable, and then the step, whose members of the manifest are set.
  void checkpoint(Manifest::Step step, const Run& run = {});

  [[nodiscard]] std::unique_ptr<BufferRing> make_ring(Backend::Staging use) const;

  const BatchRules rules;
  const Plan& plan;
  Backend& backend;
  ThreadPool& pool;
  StageClock& clock;
  const Options::ProgressCallback progress;

  ResumeFolder* const folder;  ///< Null unless the sort can be resumed.

  BackendMemory memory;
  std::unique_ptr<BufferRing> outgoing;  ///< For pieces of runs and of the output.
  ExtentCodec codec;
  SpillStore spill;
  FrameLog index;
  std::atomic<u64> dropped_hash = 0;  ///< The sum of Batch::dropped_hash so far.
};

}  // namespace gpusort
