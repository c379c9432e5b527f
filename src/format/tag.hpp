// A tag is 8 bytes that depend on where a record stood in the input. They cannot be found again
// from the record, so a run holds them in front of it.
#pragma once

#include "keys/hash.hpp"
#include "keys/key_value.hpp"

namespace gpusort {

enum class Tag : u8 {
  kNone,
  kShuffle,        ///< A hash of the record's place, which is its key.
  kBinaryNumber,   ///< The record's number, which the output has in its place, as it is.
  kDecimalNumber,  ///< Likewise, as a line of digits.
};

inline constexpr u32 kTagBytes = 8;

/// What a run has in front of a tagged record. Where sizes vary, the tag and the record are the key
/// and the value of a key-value record, since a tag may hold any byte.
GPUSORT_HD inline u32 tag_front_bytes(bool is_fixed) {
  return is_fixed ? kTagBytes : kKeyValueHeaderBytes + kTagBytes;
}

/// The key of a blank row in a shuffle, which follows every `shuffle_tag`.
inline constexpr u64 kLastTag = ~u64{0};

/// The key of the record that starts `offset` bytes after the header of input number `input`.
GPUSORT_HD inline u64 shuffle_tag(u64 seed, u64 input, u64 offset) {
  const u64 salt = scramble(scramble(seed + 0x9E3779B97F4A7C15) + input);
  return min_of(scramble(scramble(offset + salt) ^ salt), kLastTag - 1);
}

}  // namespace gpusort
