#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

/// A bijective bit mixer: every bit of `value` affects the whole result.
GPUSORT_HD inline u64 scramble(u64 value) {
  constexpr u64 kOdd = 0xD6E8FEB86659FD93;
  value = (value ^ value >> 32) * kOdd;
  value = (value ^ value >> 32) * kOdd;
  return value ^ value >> 32;
}

/// A hash that both backends can compute. Its sum over records does not depend on their order.
GPUSORT_HD inline u64 hash_record(ByteView record) {
  u64 hash = scramble(u64{record.size} + 1);
  for (u32 i = 0; i < record.size; i += 8) {
    hash += scramble(load_big_endian(record.data + i, record.size - i) + i * 0x9E3779B97F4A7C15);
  }
  return scramble(hash);
}

}  // namespace gpusort
