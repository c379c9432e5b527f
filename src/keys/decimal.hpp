// Encoders for decimal numbers of any length.
#pragma once

#include "keys/ascii.hpp"

namespace gpusort {

/// A number as `sort -n` reads it. Text that is not a number reads as zero.
struct Decimal {
  bool negative = false;  ///< Never for zero.
  ByteView whole;         ///< The digits before the point, without leading zeros.
  ByteView fraction;      ///< The digits after the point, without trailing zeros.
  u32 end = 0;            ///< The offset in the text just past the number.

  [[nodiscard]] GPUSORT_HD bool is_zero() const { return whole.size == 0 && fraction.size == 0; }
};

GPUSORT_HD inline Decimal read_decimal(ByteView text) {
  Decimal number;
  u32 at = skip_blanks(text);
  const bool has_minus = at < text.size && text[at] == '-';
  if (has_minus) ++at;
  while (at < text.size && text[at] == '0') ++at;
  number.end = skip_digits(text, at);
  number.whole = text.slice(at, number.end);
  if (number.end < text.size && text[number.end] == '.') {
    at = number.end + 1;
    number.end = skip_digits(text, at);
    number.fraction = text.slice(at, number.end);
    ByteView& fraction = number.fraction;
    while (fraction.size > 0 && fraction[fraction.size - 1] == '0') --fraction.size;
  }
  number.negative = has_minus && !number.is_zero();
  return number;
}

/// Writes digits two to a byte. A byte's lowest bit is set if more follow.
template <class Output>
GPUSORT_HD void put_digit_pairs(ByteView digits, Output& out) {
  for (u32 i = 0; i < digits.size; i += 2) {
    const u32 pair = 10 * (digits[i] - '0') + (i + 1 < digits.size ? digits[i + 1] - '0' : 0);
    out.put(static_cast<u8>(2 * pair + (i + 2 < digits.size ? 1 : 0)));
  }
}

/// The first byte encodes the sign and the size of the whole part. The whole part follows in
/// binary, which takes the fewest radix sort passes, with a bit that says whether a fraction
/// follows.
template <class Output>
GPUSORT_HD void encode_decimal(const Decimal& number, Output& out) {
  constexpr u32 kMaxBinaryDigits = 18;
  constexpr u8 kZero = 0x80;
  constexpr u8 kLong = kZero + 9;
  const u8 direction = out.flip;
  if (number.negative) out.flip ^= 0xFF;
  const u8 has_fraction = number.fraction.size > 0 ? 1 : 0;
  if (number.whole.size <= kMaxBinaryDigits) {
    u64 value = 0;
    for (u32 i = 0; i < number.whole.size; ++i) value = 10 * value + (number.whole[i] - '0');
    value = 2 * value + has_fraction;
    const u32 size = (bit_width(value) + 7) / 8;
    out.put(static_cast<u8>(kZero + size));
    out.put(value, size);
  } else {
    out.put(kLong);
    out.put(number.whole.size, 4);
    put_digit_pairs(number.whole, out);
    out.put(has_fraction);
  }
  put_digit_pairs(number.fraction, out);
  out.flip = direction;
}

/// Returns 1 for K or k, 2 for M and so on, or 0 for a byte that is no such suffix.
GPUSORT_HD inline u8 suffix_power(u8 suffix) {
  const char* suffixes = "KMGTPEZYRQ";
  for (u8 i = 0; suffixes[i] != 0; ++i) {
    if (suffix == static_cast<u8>(suffixes[i])) return i + 1;
  }
  return suffix == 'k' ? 1 : 0;
}

/// Encodes a size for `sort -h`: by sign, then suffix, then value. A suffix on zero is ignored.
template <class Output>
GPUSORT_HD void encode_human_size(ByteView text, bool fold_case, Output& out) {
  const Decimal number = read_decimal(text);
  const u8 suffix = number.is_zero() || number.end == text.size ? 0 : text[number.end];
  const u8 power = suffix_power(fold_case ? to_upper(suffix) : suffix);
  out.put(static_cast<u8>(number.negative ? 0x80 - power : 0x80 + power));
  encode_decimal(number, out);
}

}  // namespace gpusort
