#pragma once

#include "base/types.hpp"

namespace gpusort {

/// Host memory that changes its size without a copy, and returns to the system what it gives up.
/// malloc would keep that in the arena of some thread. `kReadSlack` readable bytes follow it.
class MappedBuffer {
 public:
  MappedBuffer() = default;
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  ~MappedBuffer() { clear(); }

  [[nodiscard]] MutableBytes bytes() const { return {data_, size_}; }
  [[nodiscard]] u64 size() const { return size_; }

  /// Keeps the bytes that fit, perhaps at another address.
  void resize(u64 size);
  void clear();

 private:
  u8* data_ = nullptr;
  u64 size_ = 0;
};

}  // namespace gpusort
