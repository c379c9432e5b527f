#pragma once

#include <barrier>
#include <functional>
#include <thread>
#include <vector>

namespace gpusort::bench {

/// Threads that stay for many short jobs. One caller at a time.
class Team {
 public:
  explicit Team(unsigned size) : size_(size), meeting_(size) {
    for (unsigned member = 1; member < size; ++member) {
      helpers_.emplace_back([this, member] {
        for (meeting_.arrive_and_wait(); job_ != nullptr; meeting_.arrive_and_wait()) {
          (*job_)(member);
          meeting_.arrive_and_wait();
        }
      });
    }
  }

  ~Team() {
    job_ = nullptr;
    meeting_.arrive_and_wait();
  }

  [[nodiscard]] unsigned size() const { return size_; }

  /// Calls `job(member)`, which must not throw, for all members at once.
  void run(const std::function<void(unsigned)>& job) {
    job_ = &job;
    meeting_.arrive_and_wait();
    job(0);
    meeting_.arrive_and_wait();
  }

 private:
  const unsigned size_;
  const std::function<void(unsigned)>* job_ = nullptr;
  std::barrier<> meeting_;
  std::vector<std::jthread> helpers_;
};

}  // namespace gpusort::bench
