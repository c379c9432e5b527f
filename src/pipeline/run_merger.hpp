// The second phase: runs ─▶ window ─▶ load ─▶ merged batch.
#pragma once

#include <deque>
#include <memory>
#include <span>

#include "pipeline/session.hpp"
#include "plan/merge_plan.hpp"
#include "run/window.hpp"

namespace gpusort {

[[nodiscard]] RunTotals totals_of(std::span<const Run> runs);

/// Merges runs that `can_merge` allows. While the caller uses one window, the next are loaded, and
/// merged by the other workers. One thread at a time.
class RunMerger {
 public:
  /// Reads through `ring`. It goes on from `start`, and uses the runs up.
  RunMerger(Session& session, BufferRing& ring, std::span<const Run> runs, const MergeMark& start);

  /// Returns the next part of the result, which may be empty, or null after the last.
  /// It lasts until the next call.
  [[nodiscard]] Batch* next();

  /// Up to the end of the last part. The caller fills in where that has gone.
  [[nodiscard]] MergeMark& mark() { return mark_; }
  /// Once the last part is stored: records the mark in the journal, and only then gives back the
  /// space that was kept for a later attempt.
  void checkpoint();

 private:
  /// A window on its way to the caller.
  struct PendingWindow {
    Address address;
    u64 bytes = 0;  ///< None after the last window.
    std::vector<u64> anchors;
    Cuts cuts;  ///< These three are as in Window.
    u64 blocks_passed = 0;
    std::vector<Place> finished;
    std::unique_ptr<Batch> batch;
    bool is_merging = false;
    TaskGroup loading;
    TaskGroup merging;
  };

  void load(PendingWindow& pending, u64 number);
  void merge(PendingWindow& pending, u64 limit);

  Session& session_;
  BufferRing& ring_;
  MergeMark mark_;
  u64 total_bytes_;
  MergePlan plan_;
  WindowCursor cursor_;
  u64 wanted_;  // The records that the limit still allows.
  u64 dealt_ = 0;
  std::optional<Address> last_loaded_;  // These two are the load thread's.
  bool load_has_failed_ = false;
  ThreadPool load_thread_{1};
  std::deque<PendingWindow> pending_;  // The first is the caller's.
};

}  // namespace gpusort
