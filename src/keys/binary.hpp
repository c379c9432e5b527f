// Encoders for binary numbers. Each maps a value to an unsigned one of the same width and order.
#pragma once

#include "keys/key_spec.hpp"

namespace gpusort {

GPUSORT_HD inline u64 read_number(ByteView record, const BinaryField& field) {
  const u64 word = load_little_endian(record.data + field.offset);
  const u32 unused = 64 - 8 * field.size;
  return (field.big_endian ? swap_bytes(word) : word << unused) >> unused;
}

GPUSORT_HD inline u64 sign_bit(u32 size) { return u64{1} << (8 * size - 1); }

GPUSORT_HD inline u64 rank_of_signed(u64 bits, u32 size) { return bits ^ sign_bit(size); }

/// Both zeros get one rank, and all NaNs the highest.
GPUSORT_HD inline u64 rank_of_float(u64 bits, u32 size) {
  const u64 sign = sign_bit(size);
  const u64 magnitude = bits & (sign - 1);
  const u64 infinity = size == 4 ? 0x7F800000 : 0x7FF0000000000000;
  if (magnitude > infinity) return sign | (sign - 1);
  return (bits & sign) != 0 ? sign - magnitude : sign + magnitude;
}

}  // namespace gpusort
