#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "base/buffer_ring.hpp"
#include "io/engine.hpp"
#include "pipeline/packing/extent_codec.hpp"
#include "pipeline/packing/gpu_packing.hpp"
#include "pipeline/packing/gpu_tier.hpp"
#include "pipeline/worker.hpp"
#include "run/journal.hpp"
#include "run/store/packet_log.hpp"
#include "run/store/spill_store.hpp"

namespace gpusort {

/// What the stages of one sort share. The references must outlive it.
struct Session {
  Session(const BatchRules& batch_rules, std::span<const std::unique_ptr<Backend>> backends,
          ThreadPool& threads, Io& engines, MemoryMeter& host_memory,
          const std::vector<std::string>& temp_dirs, Options::ProgressCallback on_progress,
          Options::NoteCallback on_note, Journal& sort_journal);

  /// The state of the runs that the journal makes durable.
  [[nodiscard]] RunStorage storage() { return {spill, index, dropped_hash}; }

  [[nodiscard]] std::unique_ptr<BufferRing> make_ring(Backend::Staging use) const;

  /// As Worker::arrange, for all workers.
  void arrange(const Areas& areas);
  /// Batches and windows go to the workers round-robin, and each worker cycles through its loads.
  [[nodiscard]] Worker& worker(u64 turn) { return workers[turn % workers.size()]; }
  /// Commits memory for the first `bytes` of the load for `turn`, and returns its address.
  [[nodiscard]] Address load(u64 turn, u64 bytes);
  /// The number of loads of all workers. A load is reused after this many turns.
  [[nodiscard]] u64 loads() const { return workers.size() * workers.front().loads(); }
  /// Likewise, for workspaces.
  [[nodiscard]] u64 workspaces() const { return workers.size() * workers.front().workspaces(); }

  /// The threads that upload pieces. A GPU has its own, which spend their time waiting for PCIe.
  [[nodiscard]] ThreadPool& uploaders() { return plan.on_gpu() ? gpu_uploaders : pool; }
  /// What one more byte of runs costs to write.
  [[nodiscard]] double seconds_per_byte() const;

  const BatchRules rules;
  const Plan& plan;
  ThreadPool& pool;
  StageClock& clock;
  const Options::ProgressCallback progress;
  const Options::NoteCallback note;

  Journal& journal;

  std::deque<Worker> workers;
  std::unique_ptr<BufferRing> outgoing;  ///< For pieces of runs and of the output.
  ExtentCodec codec;
  GpuPacking packing;
  GpuTier gpu_tier;
  ThreadPool gpu_uploaders;
  SpillStore spill;
  PacketLog index;
  std::atomic<u64> dropped_hash = 0;  ///< The sum of Batch::dropped_hash so far.
};

}  // namespace gpusort
