// The two things that an encoder can write to. It runs once with each where sizes vary.
#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

/// Stores the bytes of a key.
struct KeyWriter {
  u8* next;
  u8 flip = 0;  ///< XORed into every byte. All ones reverses the order of what is written.

  GPUSORT_HD void put(u8 byte) { *next++ = byte ^ flip; }

  /// Writes the low `size` bytes of `value`, the highest first.
  GPUSORT_HD void put(u64 value, u32 size) {
#ifndef __CUDA_ARCH__
    if (size == 8) {
      const u64 word = swap_bytes(flip == 0 ? value : ~value);
      std::memcpy(next, &word, sizeof word);
      next += sizeof word;
      return;
    }
#endif
    while (size-- > 0) put(static_cast<u8>(value >> (8 * size)));
  }

  /// Writes `convert(byte)` for each of `bytes`.
  template <class Convert>
  GPUSORT_HD void put_each(ByteView bytes, Convert convert) {
    const KeyWriter out = *this;  // A copy, which the stores cannot change.
    for (u32 i = 0; i < bytes.size; ++i) out.next[i] = convert(bytes[i]) ^ out.flip;
    next += bytes.size;
  }
};

/// Only counts them.
struct KeyMeasure {
  u64 size = 0;
  u8 flip = 0;

  GPUSORT_HD void put(u8 /*byte*/) { ++size; }
  GPUSORT_HD void put(u64 /*value*/, u32 bytes) { size += bytes; }
  template <class Convert>
  GPUSORT_HD void put_each(ByteView bytes, Convert /*convert*/) {
    size += bytes.size;
  }
};

}  // namespace gpusort
