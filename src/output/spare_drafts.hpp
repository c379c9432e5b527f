#pragma once

#include <atomic>
#include <string>

#include "base/memory.hpp"
#include "base/stage_clock.hpp"
#include "base/task_group.hpp"

namespace gpusort {

/// Files on a tmpfs that get their pages in the background, before it is known what each will hold.
class SpareDrafts {
 public:
  /// Starts on `count` files of `bytes` each, in `folder`.
  SpareDrafts(std::string folder, u64 count, u64 bytes, const HugePageBudget& budget,
              StageClock& clock);
  SpareDrafts(const SpareDrafts&) = delete;
  SpareDrafts& operator=(const SpareDrafts&) = delete;
  ~SpareDrafts() { is_abandoned_ = true; }

  /// Gives one of them the name `path`, unless none is left.
  [[nodiscard]] bool try_move_to(const std::string& path);

 private:
  [[nodiscard]] std::string path_of(u64 number) const {
    return folder_ + "/s" + std::to_string(number);
  }

  const std::string folder_;
  u64 left_;
  std::atomic<bool> is_abandoned_ = false;
  ThreadPool pool_;
  TaskGroup reserving_;
};

}  // namespace gpusort
