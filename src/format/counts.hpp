// The count in front of a record. Runs hold counts as the output does, so that one gather serves
// both.
#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

inline constexpr u32 kMaxCountBytes = 21;

/// Decimal digits, right-aligned with spaces, and then one more byte. The default is the form of
/// `uniq -c`.
struct CountStyle {
  u32 min_bytes = 8;
  u8 end = ' ';

  /// Without spaces in front.
  GPUSORT_HD static CountStyle bare(u8 end) { return {2, end}; }

  [[nodiscard]] GPUSORT_HD u32 size(u64 count) const {
    u32 bytes = 2;
    for (count /= 10; count > 0; count /= 10) ++bytes;
    return max_of(bytes, min_bytes);
  }

  /// Writes `count` to `out`, and returns its size.
  GPUSORT_HD u32 write(u64 count, u8* out) const {
    const u32 bytes = size(count);
    out[bytes - 1] = end;
    for (u32 at = bytes - 1; at-- > 0; count /= 10) {
      out[at] = count > 0 || at == bytes - 2 ? static_cast<u8>('0' + count % 10) : ' ';
    }
    return bytes;
  }

  /// The record that follows the count in `counted`.
  [[nodiscard]] GPUSORT_HD ByteView skip(ByteView counted) const {
    u32 bytes = min_of(min_bytes, counted.size);
    while (bytes < counted.size && counted[bytes - 1] != end) ++bytes;
    return counted.slice(bytes, counted.size);
  }

  [[nodiscard]] GPUSORT_HD u64 read(ByteView counted) const {
    const u32 bytes = counted.size - skip(counted).size;
    u64 count = 0;
    for (u32 at = 0; at + 1 < bytes; ++at) {
      if (counted[at] != ' ') count = 10 * count + (counted[at] - '0');
    }
    return count;
  }
};

}  // namespace gpusort
