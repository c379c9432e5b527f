#include "base/thread_pool.hpp"

#include <algorithm>
#include <system_error>

#include "base/errors.hpp"

namespace gpusort {
namespace {

/// One call of `for_each`. Helpers that start late outlive the call, and find nothing to do.
class SharedLoop {
 public:
  SharedLoop(u64 count, const std::function<void(u64)>& body) : count_(count), body_(body) {}

  void take_part() {
    std::unique_lock lock(mutex_);
    ++running_;
    while (next_ < count_ && !failure_) {
      const u64 index = next_++;
      lock.unlock();
      try {
        body_(index);
        lock.lock();
      } catch (...) {
        lock.lock();
        if (!failure_) failure_ = std::current_exception();
      }
    }
    if (--running_ == 0) finished_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return running_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const u64 count_;
  const std::function<void(u64)>& body_;
  std::mutex mutex_;
  std::condition_variable finished_;
  u64 next_ = 0;
  unsigned running_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::post(Callback<> task) {
  const std::lock_guard lock(mutex_);
  if (queue_.size() >= idle_ && threads_.size() < size_) {
    try {
      threads_.emplace_back([this] { work(); });
    } catch (const std::system_error& failure) {
      // One thread is enough to make progress.
      if (threads_.empty()) {
        throw Error(ErrorCode::kOutOfMemory, "cannot start a thread: " + failure.code().message() +
                                                 "; raise ulimit -u or -v");
      }
    }
  }
  queue_.push_back(std::move(task));
  wake_.notify_one();
}

void ThreadPool::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    wake_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    --idle_;
    if (queue_.empty()) return;
    Callback<> task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task();
    task = {};
    lock.lock();
  }
}

void ThreadPool::for_each(u64 count, const std::function<void(u64)>& body) {
  check_cancelled();
  if (count == 1) return body(0);
  const std::function<void(u64)> checked = [&](u64 index) {
    check_cancelled();
    body(index);
  };
  const auto loop = std::make_shared<SharedLoop>(count, checked);
  try {
    for (u64 helper = 1; helper < std::min<u64>(count, size_); ++helper)
      post([loop] { loop->take_part(); });
  } catch (const std::exception&) {
    loop->take_part();  // Helpers already posted use `body`, so the loop must finish.
    return loop->wait();
  }
  loop->take_part();
  loop->wait();
}

void ThreadPool::for_ranges(u64 count, u64 grain, const std::function<void(u64, u64)>& body) {
  constexpr u64 kRangesPerThread = 16;  // Balances the work when some threads are delayed.
  constexpr u64 kMaxGrains = 32;        // So that cancelling is noticed soon.
  const u64 step = std::clamp(ceil_div(count, size_ * kRangesPerThread), grain, kMaxGrains * grain);
  for_each(ceil_div(count, step), [&](u64 i) { body(i * step, std::min(count, (i + 1) * step)); });
}

}  // namespace gpusort
