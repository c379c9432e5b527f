// Encoders for binary numbers. Each maps a value to an unsigned one of the same width and order.
#pragma once

#include "keys/key_spec.hpp"

namespace gpusort {

GPUSORT_HD inline u64 read_number(const u8* value, const BinaryField& field) {
  const u64 word = load_little_endian(value);
  const u32 unused = 64 - 8 * field.size;
  return (field.big_endian ? swap_bytes(word) : word << unused) >> unused;
}

GPUSORT_HD inline u64 sign_bit(u32 size) { return u64{1} << (8 * size - 1); }

GPUSORT_HD inline u64 rank_of_signed(u64 bits, u32 size) { return bits ^ sign_bit(size); }

/// Both zeros get one rank, and all NaNs the highest.
GPUSORT_HD inline u64 rank_of_float(u64 bits, u32 size, u64 infinity) {
  const u64 sign = sign_bit(size);
  const u64 magnitude = bits & (sign - 1);
  if (magnitude > infinity) return sign | (sign - 1);
  return (bits & sign) != 0 ? sign - magnitude : sign + magnitude;
}

/// For the binary formats of IEEE 754.
GPUSORT_HD inline u64 rank_of_float(u64 bits, u32 size) {
  return rank_of_float(bits, size,
                       size == 2   ? 0x7C00
                       : size == 4 ? 0x7F800000
                                   : 0x7FF0000000000000);
}

struct WideNumber {
  u64 high;
  u64 low;
};

GPUSORT_HD inline WideNumber read_wide_number(const u8* value, const BinaryField& field) {
  const u64 first = load_little_endian(value);
  const u64 second = load_little_endian(value + 8);
  return field.big_endian ? WideNumber{swap_bytes(first), swap_bytes(second)}
                          : WideNumber{second, first};
}

/// Encodes an integer of 16 bytes.
template <class Output>
GPUSORT_HD void encode_wide(const u8* value, const BinaryField& field, Output& out) {
  const WideNumber number = read_wide_number(value, field);
  out.put(field.type == BinaryField::Type::kSigned ? rank_of_signed(number.high, 8) : number.high,
          8);
  out.put(number.low, 8);
}

/// Encodes a complex number in NumPy's order: by which parts are NaN, then by the real part, then
/// by the imaginary part.
template <class Output>
GPUSORT_HD void encode_complex(const u8* value, const BinaryField& field, Output& out) {
  const u64 real = rank_of_float(read_number(value, field), field.size);
  const u64 imaginary = rank_of_float(read_number(value + field.size, field), field.size);
  const u64 nan = sign_bit(field.size) | (sign_bit(field.size) - 1);
  out.put(static_cast<u8>((real == nan ? 2 : 0) + (imaginary == nan ? 1 : 0)));
  out.put(real, field.size);
  out.put(imaginary, field.size);
}

template <class Output>
GPUSORT_HD void encode_binary(const u8* value, const BinaryField& field, Output& out) {
  using Type = BinaryField::Type;
  const u32 size = field.size;
  if (size > 8 && field.type != Type::kBytes) return encode_wide(value, field, out);
  switch (field.type) {
    case Type::kCodePoint:
    case Type::kUnsigned: return out.put(read_number(value, field), size);
    case Type::kSigned: return out.put(rank_of_signed(read_number(value, field), size), size);
    case Type::kTime: return out.put(rank_of_signed(read_number(value, field), size) - 1, size);
    case Type::kFloat: return out.put(rank_of_float(read_number(value, field), size), size);
    case Type::kBfloat:
      return out.put(rank_of_float(read_number(value, field), size, 0x7F80), size);
    case Type::kComplex: return encode_complex(value, field, out);
    case Type::kBytes: return out.put_each({value, size}, [](u8 byte) { return byte; });
  }
}

}  // namespace gpusort
