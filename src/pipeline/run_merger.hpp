// The second phase: runs ─▶ window ─▶ load ─▶ merged batch.
#pragma once

#include <memory>
#include <span>

#include "pipeline/session.hpp"
#include "plan/merge_plan.hpp"
#include "run/window.hpp"

namespace gpusort {

[[nodiscard]] MergeLoad load_of(std::span<const Run> runs);

/// Merges runs that `can_merge` allows, loading each window while the caller uses the last.
/// One thread at a time.
class RunMerger {
 public:
  /// Reads through `ring`. It goes on from `start`, and uses the runs up.
  RunMerger(Session& session, BufferRing& ring, std::span<const Run> runs, const MergeMark& start);

  /// Returns the next part of the result, which may be empty, or null after the last.
  /// It lasts until the next call.
  [[nodiscard]] Batch* next();

  /// Up to the end of the last part. The caller fills in where that has gone.
  [[nodiscard]] MergeMark& mark() { return mark_; }
  /// In a sort that can be resumed, once the last part is durable: records the mark, and only then
  /// gives back the space of what has been merged.
  void checkpoint();

 private:
  void start_loading();

  Session& session_;
  BufferRing& ring_;
  MergeMark mark_;
  u64 total_bytes_;
  MergePlan plan_;
  WindowCursor cursor_;
  u64 wanted_;  // The records that the limit still allows.
  std::unique_ptr<Batch> batch_;
  std::vector<Place> finished_;  // With `batch_`.
  unsigned load_ = 0;            // Where `window_` goes.
  bool is_loading_ = false;
  std::optional<Window> window_;
  ThreadPool load_thread_{1};
  TaskGroup loading_;
};

}  // namespace gpusort
