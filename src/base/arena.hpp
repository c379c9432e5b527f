#pragma once

#include <memory>
#include <utility>

#include "base/intrinsics.hpp"
#include "base/memory.hpp"

namespace gpusort {

/// A stack allocator over one region. It never touches the arrays that it hands out, so the region
/// may be in GPU memory. One thread at a time.
class Arena {
 public:
  explicit Arena(std::unique_ptr<Region> region) : region_(std::move(region)) {}

  /// Returns an uninitialised array, followed by `kReadSlack` readable bytes.
  template <class T>
  [[nodiscard]] T* take(u64 count) {
    const u64 begin = used_;
    const u64 end = begin + round_up(count * sizeof(T) + kReadSlack, kAlignment);
    region_->commit(end);
    used_ = end;
    return reinterpret_cast<T*>(region_->data() + begin);
  }

  [[nodiscard]] u64 capacity() const { return region_->capacity(); }
  [[nodiscard]] u64 available() const { return capacity() - used_; }

  /// On destruction, frees every array that was taken from the arena during the scope's life.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(&arena), mark_(arena.used_) {}
    Scope(Scope&& other) noexcept
        : arena_(std::exchange(other.arena_, nullptr)), mark_(other.mark_) {}
    ~Scope() {
      if (arena_ != nullptr) arena_->used_ = mark_;
    }

   private:
    Arena* arena_;
    u64 mark_;
  };

 private:
  static constexpr u64 kAlignment = 256;  // What CUB asks of its scratch memory.

  std::unique_ptr<Region> region_;
  u64 used_ = 0;
};

}  // namespace gpusort
