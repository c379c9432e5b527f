#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include "base/callback.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

/// Called once when an operation ends, with its exception or with null.
using Completion = Callback<std::exception_ptr>;

/// Work in flight on other threads, and its first failure. Thread-safe.
///
/// The destructor waits, so declare a group after everything that its work uses.
class TaskGroup {
 public:
  TaskGroup() = default;
  ~TaskGroup() { drain(); }

  /// Runs `task` on `pool`, unless the group has failed by then.
  template <class Task>
  void run(ThreadPool& pool, Task task) {
    pool.post([completion = after(std::move(task))] { completion(nullptr); });
  }

  /// Returns a completion that runs `task` if neither the operation nor the group has failed.
  /// The group is busy until the completion, and all that `task` owns, is destroyed.
  template <class Task>
  [[nodiscard]] Completion after(Task task) {
    return Member<Task>{join(), std::move(task)};
  }

  /// Rethrows the first failure so far.
  void check() {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
  }

  /// Waits for all work, and ignores failures.
  void drain() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [&] { return members_ == 0; });
  }

  /// Returns whether all work has ended within `time`, and ignores failures.
  [[nodiscard]] bool drain_for(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return idle_.wait_for(lock, time, [&] { return members_ == 0; });
  }

  /// Waits for all work, then rethrows the first failure.
  void wait() {
    drain();
    check();
  }

 private:
  struct Leave {
    void operator()(TaskGroup* group) const {
      const std::lock_guard lock(group->mutex_);
      if (--group->members_ == 0) group->idle_.notify_all();
    }
  };
  using Membership = std::unique_ptr<TaskGroup, Leave>;

  template <class Task>
  struct Member {
    Membership group;  // First, so that it is destroyed last.
    Task task;

    void operator()(const std::exception_ptr& failure) {
      try {
        if (failure) std::rethrow_exception(failure);
        group->check();
        task();
      } catch (...) {
        const std::lock_guard lock(group->mutex_);
        if (!group->failure_) group->failure_ = std::current_exception();
      }
    }
  };

  Membership join() {
    const std::lock_guard lock(mutex_);
    ++members_;
    return Membership(this);
  }

  std::mutex mutex_;
  std::condition_variable idle_;
  std::size_t members_ = 0;
  std::exception_ptr failure_;
};

}  // namespace gpusort
