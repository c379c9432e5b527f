#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace gpusort {

/// A pool of a few objects, each of which one thread uses at a time. Thread-safe.
template <class Object>
class ObjectPool {
  struct GiveBack {
    ObjectPool* pool;

    void operator()(Object* object) const {
      const std::lock_guard lock(pool->mutex_);
      pool->free_.push_back(object);
      pool->freed_.notify_one();
    }
  };

 public:
  using Handle = std::unique_ptr<Object, GiveBack>;

  explicit ObjectPool(std::vector<Object> objects) : objects_(std::move(objects)) {
    for (Object& object : objects_) free_.push_back(&object);
  }

  /// Waits for a free object, and prefers the most recently used.
  [[nodiscard]] Handle take() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !free_.empty(); });
    Handle handle(free_.back(), GiveBack{this});
    free_.pop_back();
    return handle;
  }

 private:
  std::vector<Object> objects_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<Object*> free_;
};

}  // namespace gpusort
