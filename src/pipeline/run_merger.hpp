// The second phase: runs ─▶ window ─▶ load ─▶ merged batch.
#pragma once

#include <deque>
#include <memory>
#include <span>

#include "pipeline/fan_in.hpp"
#include "pipeline/window_loader.hpp"

namespace gpusort {

/// Merges runs that `can_merge` allows. While the caller uses one window, the next are loaded, and
/// merged in other workspaces. One thread at a time.
class RunMerger {
 public:
  /// Reads through `ring`. The merge goes on from `start`, and frees the runs' space as it goes.
  RunMerger(Session& session, BufferRing& ring, std::span<Run> runs, const MergeMark& start);

  /// Returns the next batch of the result, which may be empty, or null after the last. The batch is
  /// valid until the next call.
  [[nodiscard]] Batch* next();
  /// The worker whose memory holds the last batch returned.
  [[nodiscard]] Worker& worker() { return *pending_.front().address.worker; }

  /// The merge's progress, up to the end of the last batch returned. The caller fills in `run` or
  /// `output`, to say where that batch was stored.
  [[nodiscard]] MergeMark& mark() { return mark_; }
  /// Call it once the last batch returned is stored. It records the mark in the journal, and only
  /// then gives back the space that was kept for a later attempt.
  void checkpoint();

 private:
  /// A window on its way to the caller.
  struct PendingWindow {
    Address address;
    u64 bytes = 0;  ///< 0 after the last window.
    std::vector<u64> anchors;
    Cuts cuts;  ///< `cuts`, `blocks_passed` and `finished` are as in Window.
    u64 blocks_passed = 0;
    std::vector<Place> finished;
    std::unique_ptr<Batch> batch;
    bool is_merging = false;
    TaskGroup loading;
    TaskGroup merging;
  };

  void load(PendingWindow& pending, u64 number);
  void merge(PendingWindow& pending, u64 limit);
  /// Reads all windows that are still to come once, to fill `later_records_`.
  void look_ahead(std::span<const Run> runs);
  /// See Goal::outside. Call it once for each window, in order.
  [[nodiscard]] u64 count_outside(const PendingWindow& pending);

  Session& session_;
  WindowLoader loader_;
  MergeMark mark_;
  u64 total_bytes_;
  MergePlan plan_;
  WindowCursor cursor_;
  u64 wanted_;                 // The records that the limit still allows.
  const bool follows_groups_;  // Whether it must count a group's records across windows.
  // For each window, the next one last: the records of its last group in later windows.
  std::vector<u64> later_records_;
  u64 dealt_ = 0;
  // Only the load thread uses `last_loaded_` and `load_has_failed_`.
  std::optional<Address> last_loaded_;
  bool load_has_failed_ = false;
  ThreadPool load_thread_{1};
  std::deque<PendingWindow> pending_;  // The caller is using the first.
};

}  // namespace gpusort
