// The outputs of an encoder. Where key sizes vary, a GPU runs it twice: to measure, then to write.
// The host buffers the key, which does both at once.
#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

/// Stores the bytes of a key.
struct KeyWriter {
  static constexpr bool kMeasures = false;
  static constexpr bool kWrites = true;

  u8* next;
  u8 flip = 0;  ///< XORed into every byte. All ones reverses the order of what is written.

  GPUSORT_HD void put(u8 byte) { *next++ = byte ^ flip; }

  GPUSORT_HD void end_part(u32 /*part*/) {}
  GPUSORT_HD void note_found(u32 /*part*/) {}
  GPUSORT_HD void note_bad_value() {}
  GPUSORT_HD void note_odd_value() {}
  GPUSORT_HD void note_new_spelling() {}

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
    const KeyWriter out = *this;  // A local copy, which the byte stores cannot alias.
    u32 i = 0;
#ifdef __CUDA_ARCH__
    // Read by words: a GPU thread stalls on reads, not on stores.
    for (; bytes.size - i >= 8; i += 8) {
      const u64 word = load_little_endian(bytes.data + i);
      for (u32 j = 0; j < 8; ++j)
        out.next[i + j] = convert(static_cast<u8>(word >> 8 * j)) ^ out.flip;
    }
#endif
    for (; i < bytes.size; ++i) out.next[i] = convert(bytes[i]) ^ out.flip;
    next += bytes.size;
  }
};

/// Counts the bytes of a key without storing them, and notes what the encoder has met.
struct KeyMeasure {
  static constexpr bool kMeasures = true;
  static constexpr bool kWrites = false;

  u32 group_parts = 0;  ///< See GroupRule::parts.
  u64 group_size = 0;   ///< The size of that many parts.
  u64 size = 0;
  u64 found_parts = 0;  ///< A bit for each of the first 64 parts whose path the record has.
  u8 flip = 0;
  bool has_bad_value = false;     ///< The record cannot be sorted.
  bool has_odd_value = false;     ///< It can, but perhaps not as its owner expects.
  bool has_new_spelling = false;  ///< Release 0.1 made another key of it.

  GPUSORT_HD void end_part(u32 part) {
    if (part < group_parts) group_size = size;
  }
  GPUSORT_HD void note_found(u32 part) { found_parts |= part < 64 ? u64{1} << part : 0; }
  GPUSORT_HD void note_bad_value() { has_bad_value = true; }
  GPUSORT_HD void note_odd_value() { has_odd_value = true; }
  GPUSORT_HD void note_new_spelling() { has_new_spelling = true; }
  GPUSORT_HD void put(u8 /*byte*/) { ++size; }
  GPUSORT_HD void put(u64 /*value*/, u32 bytes) { size += bytes; }
  template <class Convert>
  GPUSORT_HD void put_each(ByteView bytes, Convert /*convert*/) {
    size += bytes.size;
  }
};

/// Measures a key, and stores it too unless its size is over `capacity`.
struct KeyBuffer : KeyMeasure {
  static constexpr bool kWrites = true;

  u8* data = nullptr;
  u64 capacity = 0;

  GPUSORT_HD void put(u8 byte) {
    if (++size <= capacity) data[size - 1] = byte ^ flip;
  }
  GPUSORT_HD void put(u64 value, u32 bytes) {
    if (size + bytes <= capacity) KeyWriter{data + size, flip}.put(value, bytes);
    size += bytes;
  }
  template <class Convert>
  GPUSORT_HD void put_each(ByteView bytes, Convert convert) {
    if (size + bytes.size <= capacity) KeyWriter{data + size, flip}.put_each(bytes, convert);
    size += bytes.size;
  }
};

}  // namespace gpusort
