// The count in front of a line, as `uniq -c` prints it: right-aligned in 7 columns or more, then a
// space. Runs hold counts in the same form, so that one gather serves them and the output.
#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

inline constexpr u32 kMinCountBytes = 8;
inline constexpr u32 kMaxCountBytes = 21;

GPUSORT_HD inline u32 count_size(u64 count) {
  u32 size = kMinCountBytes;
  for (count /= 10'000'000; count > 0; count /= 10) ++size;
  return size;
}

/// Writes `count` to `out`, and returns its size.
GPUSORT_HD inline u32 write_count(u64 count, u8* out) {
  const u32 size = count_size(count);
  out[size - 1] = ' ';
  for (u32 at = size - 1; at-- > 0; count /= 10) {
    out[at] = count > 0 ? static_cast<u8>('0' + count % 10) : ' ';
  }
  return size;
}

/// The line that follows the count in `counted`.
GPUSORT_HD inline ByteView without_count(ByteView counted) {
  u32 size = min_of(kMinCountBytes, counted.size);
  while (size < counted.size && counted[size - 1] != ' ') ++size;
  return counted.slice(size, counted.size);
}

GPUSORT_HD inline u64 read_count(ByteView counted) {
  const u32 size = counted.size - without_count(counted).size;
  u64 count = 0;
  for (u32 at = 0; at < size; ++at) {
    if (counted[at] != ' ') count = 10 * count + (counted[at] - '0');
  }
  return count;
}

}  // namespace gpusort
