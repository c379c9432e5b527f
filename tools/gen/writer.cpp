#include "writer.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace gpusort::gen {
namespace {

/// Large enough that taking turns costs little, and small enough to stay in a core's cache.
constexpr std::size_t kChunkBytes = 2 << 20;

/// Threads make chunks side by side, and take turns only to learn where each one goes.
class Writer {
 public:
  Writer(const Dataset& dataset, Sink& sink)
      : dataset_(dataset),
        sink_(sink),
        chunk_records_(std::max<std::size_t>(kChunkBytes / dataset.max_record_size(), 1)),
        offset_(dataset.header().size()) {}

  void run(unsigned thread_count) {
    sink_.append(0, dataset_.header());
    sink_.complete(0, dataset_.header());
    {
      std::vector<std::jthread> threads;
      for (unsigned i = 1; i < thread_count; ++i) threads.emplace_back([this] { work(); });
      work();
    }
    if (failure_) std::rethrow_exception(failure_);
    sink_.finish();
  }

 private:
  void work() {
    try {
      std::vector<char> buffer(chunk_records_ * dataset_.max_record_size());
      while (write_next_chunk(buffer.data())) {
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      turn_changed_.notify_all();
    }
  }

  /// Returns false when there is none left to write.
  bool write_next_chunk(char* buffer) {
    const std::uint64_t first = unclaimed_.fetch_add(chunk_records_);
    if (first >= dataset_.max_records()) return false;
    const std::uint64_t end = std::min(first + chunk_records_, dataset_.max_records());
    std::string_view chunk = dataset_.make(first, end, kUnlimited, buffer);

    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == first || is_full_ || failure_; });
    if (is_full_ || failure_) return false;
    const std::uint64_t offset = offset_;
    const std::uint64_t room = dataset_.max_bytes() - offset;
    is_full_ = chunk.size() > room;
    if (is_full_) chunk = dataset_.make(first, end, room, buffer);
    sink_.append(offset, chunk);
    offset_ += chunk.size();
    turn_ = end;
    lock.unlock();
    turn_changed_.notify_all();

    sink_.complete(offset, chunk);
    return true;
  }

  const Dataset& dataset_;
  Sink& sink_;
  const std::size_t chunk_records_;
  std::atomic<std::uint64_t> unclaimed_ = 0;  ///< The first record that no thread has begun.

  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable turn_changed_;
  std::uint64_t turn_ = 0;  ///< The first record that has no place in the file yet.
  std::uint64_t offset_;    ///< Where that record goes.
  bool is_full_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void write_dataset(const Dataset& dataset, Sink& sink, unsigned threads) {
  Writer(dataset, sink).run(threads);
}

}  // namespace gpusort::gen
