#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/callback.hpp"
#include "base/errors.hpp"
#include "base/types.hpp"

namespace gpusort {

/// Up to `size` threads, each started when there is first work for it. Thread-safe.
class ThreadPool {
 public:
  /// Once `*cancelled` is set, `for_each` and `for_ranges` throw as soon as they can.
  explicit ThreadPool(unsigned size, const std::atomic<bool>* cancelled = nullptr)
      : size_(size), cancelled_(cancelled) {}
  /// Finishes all queued tasks.
  ~ThreadPool();

  [[nodiscard]] unsigned size() const { return size_; }

  /// Throws if the sort was cancelled. Long work outside `for_each` and `for_ranges` calls this.
  void check_cancelled() const {
    if (cancelled_ != nullptr && cancelled_->load(std::memory_order_relaxed)) throw_cancelled();
  }

  /// Queues `task`, which must not throw. Tasks start in the order given.
  void post(Callback<> task);

  /// Calls `body(i)` for each i below `count`, on up to `size()` threads, the caller's among them.
  /// Rethrows the first exception once no call is running.
  void for_each(u64 count, const std::function<void(u64)>& body);

  /// Splits [0, count) into ranges of at least `grain`, and calls `body(begin, end)` for each.
  void for_ranges(u64 count, u64 grain, const std::function<void(u64, u64)>& body);

 private:
  void work();

  const unsigned size_;
  const std::atomic<bool>* cancelled_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Callback<>> queue_;
  std::vector<std::thread> threads_;
  std::size_t idle_ = 0;
  bool stopping_ = false;
};

}  // namespace gpusort
