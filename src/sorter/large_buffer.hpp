#pragma once

#include <cstring>
#include <memory>

#include "base/memory.hpp"

namespace gpusort {

/// A byte buffer that grows in place, and returns its memory to the system when cleared. malloc
/// would keep a vector's memory in the arena of the thread that allocated it.
class LargeBuffer {
 public:
  [[nodiscard]] Bytes bytes() const { return {region_ ? region_->data() : nullptr, size_}; }
  [[nodiscard]] u64 size() const { return size_; }

  /// `capacity` is the most that it will hold until it is cleared.
  void append(Bytes more, u64 capacity) {
    if (more.empty()) return;
    if (!region_) region_ = std::make_unique<HostRegion>(meter_, capacity);
    region_->commit(size_ + more.size());
    std::memcpy(region_->data() + size_, more.data(), more.size());
    size_ += more.size();
  }

  void clear() {
    region_.reset();
    size_ = 0;
  }

 private:
  MemoryMeter meter_;  // The plan has set this memory aside.
  std::unique_ptr<HostRegion> region_;
  u64 size_ = 0;
};

}  // namespace gpusort
