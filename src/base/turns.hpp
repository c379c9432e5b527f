#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace gpusort {

/// A few things that threads take turns on. Thread-safe.
template <class Thing>
class Turns {
  struct GiveBack {
    Turns* turns;

    void operator()(Thing* thing) const {
      const std::lock_guard lock(turns->mutex_);
      turns->free_.push_back(thing);
      turns->freed_.notify_one();
    }
  };

 public:
  using Turn = std::unique_ptr<Thing, GiveBack>;

  explicit Turns(std::vector<Thing> things) : things_(std::move(things)) {
    for (Thing& thing : things_) free_.push_back(&thing);
  }

  /// Waits for one that is free, and prefers the one that was used last.
  [[nodiscard]] Turn take() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !free_.empty(); });
    Turn turn(free_.back(), GiveBack{this});
    free_.pop_back();
    return turn;
  }

 private:
  std::vector<Thing> things_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<Thing*> free_;
};

}  // namespace gpusort
