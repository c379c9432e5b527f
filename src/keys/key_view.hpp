// The normalised key, which is all that sorting and merging know of a record's order.
#pragma once

#include "base/intrinsics.hpp"

namespace gpusort {

/// Bytes that both backends can read. `kReadSlack` readable bytes follow them.
struct ByteView {
  const u8* data = nullptr;
  u32 size = 0;

  GPUSORT_HD u8 operator[](u32 index) const { return data[index]; }
  [[nodiscard]] GPUSORT_HD ByteView slice(u32 begin, u32 end) const {
    return {data + begin, end - begin};
  }
};

/// A key: some encoded bytes, then a slice of the record, which a descending key inverts.
///
/// Keys order as `memcmp` orders those bytes. Where one is a prefix of the other the shorter comes
/// first, or last if the slice descends. No encoded part is a prefix of another.
struct KeyView {
  ByteView encoded;
  ByteView slice;
  bool descending = false;

  [[nodiscard]] GPUSORT_HD u32 size() const { return encoded.size + slice.size; }

  /// The 8 bytes from `depth` as a number. Past its end a key reads as zeros, or as ones if it
  /// descends, so that words which differ order as their keys do.
  [[nodiscard]] GPUSORT_HD u64 word(u32 depth) const {
    const u64 flip = descending ? ~u64{0} : 0;
    if (depth >= encoded.size) {
      const u32 skipped = min_of(depth - encoded.size, slice.size);
      return load_big_endian(slice.data + skipped, slice.size - skipped) ^ flip;
    }
    const u32 rest = encoded.size - depth;
    const u64 front = load_big_endian(encoded.data + depth, rest);
    if (rest >= 8) return front;
    return front | (load_big_endian(slice.data, slice.size) ^ flip) >> (8 * rest);
  }

  [[nodiscard]] GPUSORT_HD u8 byte(u32 depth) const { return static_cast<u8>(word(depth) >> 56); }

  /// The bytes from `depth` on that lie side by side, as they are stored.
  [[nodiscard]] GPUSORT_HD ByteView stored_from(u32 depth) const {
    return depth < encoded.size ? encoded.slice(depth, encoded.size)
                                : slice.slice(depth - encoded.size, slice.size);
  }
};

/// The longest key. The limit leaves room to count past a key's end in 32 bits.
inline constexpr u32 kMaxKeyBytes = 3U << 30;

/// Orders two keys by their sizes, given that one is a prefix of the other.
GPUSORT_HD inline int compare_sizes(u32 a, u32 b, bool descending) {
  return descending ? compare_values(b, a) : compare_values(a, b);
}

/// Returns the depth of the next word to compare, for two keys whose words at `depth` agree. It
/// skips long stretches before `end` in which they agree too.
GPUSORT_HD inline u32 next_word(const KeyView& a, const KeyView& b, u32 depth, u32 end) {
  constexpr u32 kLongStretch = 40;
  if (end - depth < kLongStretch || a.encoded.size != b.encoded.size) return depth + 8;
  const ByteView rest = a.stored_from(depth += 8);
  return depth +
         equal_vectors(rest.data, b.stored_from(depth).data, min_of(rest.size, end - depth));
}

/// Returns -1, 0 or 1 for two keys whose words agree before `depth`.
GPUSORT_HD inline int compare_keys(const KeyView& a, const KeyView& b, u32 depth = 0) {
  const u32 shorter = min_of(a.size(), b.size());
  for (; depth < shorter; depth = next_word(a, b, depth, shorter)) {
    const u64 a_word = a.word(depth);
    const u64 b_word = b.word(depth);
    if (a_word != b_word) return a_word < b_word ? -1 : 1;
  }
  return compare_sizes(a.size(), b.size(), a.descending);
}

/// What `first_difference` returns for keys that do not differ.
inline constexpr u32 kNoDifference = ~u32{0};

/// Returns the first depth in [from, limit) at which two keys differ or just one has ended.
/// Returns `kNoDifference` if both end before that with the same size, and otherwise `limit`.
GPUSORT_HD inline u32 first_difference(const KeyView& a, const KeyView& b, u32 from, u32 limit) {
  const u32 shorter = min_of(a.size(), b.size());
  const u32 end = min_of(shorter, limit);
  for (u32 depth = from; depth < end; depth = next_word(a, b, depth, end)) {
    const u64 difference = a.word(depth) ^ b.word(depth);
    if (difference != 0) return min_of(depth + leading_zeros(difference) / 8, end);
  }
  if (shorter > limit) return limit;
  return a.size() == b.size() ? kNoDifference : max_of(shorter, from);
}

}  // namespace gpusort
