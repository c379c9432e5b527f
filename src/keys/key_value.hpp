// A key-value record is the key's size (4 bytes), the value's size (4), the key, then the value.
#pragma once

#include "base/intrinsics.hpp"

namespace gpusort {

inline constexpr u32 kKeyValueHeaderBytes = 8;

/// `header` is the record's first bytes as a little-endian number.
GPUSORT_HD inline u32 stated_key_size(u64 header) { return static_cast<u32>(header); }
GPUSORT_HD inline u64 key_value_size(u64 header) {
  return kKeyValueHeaderBytes + u64{stated_key_size(header)} + (header >> 32);
}

/// A host thread that walks records calls this at each. Since one record leads to the next, its
/// cache misses would not overlap otherwise.
GPUSORT_HD inline void prefetch_key_values(const u8* record) {
  constexpr std::uintptr_t kAhead = 2048;
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(record) + kAhead;
  for (std::uintptr_t line = 0; line < 192; line += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the records.
    prefetch(reinterpret_cast<const void*>(first + line));
  }
}

GPUSORT_HD inline u64 key_value_header(u64 key_size, u64 value_size) {
  return value_size << 32 | key_size;
}

}  // namespace gpusort
