#pragma once

#include "base/types.hpp"

namespace gpusort {

/// A range of bytes in a SpillStore.
struct Place {
  /// The `file` of bytes that are in host memory.
  static constexpr u32 kInMemory = ~u32{0};
  /// File numbers from this one up to `kInMemory` stand for GPU memory, one for each worker.
  static constexpr u32 kFirstOnGpu = kInMemory - 64;
  /// File numbers from this one up belong to a SharedStore, one for each task.
  static constexpr u32 kFirstShared = u32{1} << 30;

  u32 file = 0;
  u64 offset = 0;
  u64 size = 0;

  /// Grows by `next` if that follows directly and the result stays within `max_size`.
  bool try_extend(const Place& next, u64 max_size = kUnlimited) {
    if (next.file != file || next.offset != offset + size || size + next.size > max_size) {
      return false;
    }
    size += next.size;
    return true;
  }
};

}  // namespace gpusort
