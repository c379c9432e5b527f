// The parser and the encoder for numbers in CSV cells. Nothing is rounded.
#pragma once

#include "keys/text_reader.hpp"

namespace gpusort {

struct CellNumber {
  bool is_valid = false;
  bool negative = false;
  bool infinite = false;
  bool has_marks = false;  ///< Whether a point or a comma is among its digits.
  ByteView digits;         ///< From the first non-zero digit to the last, with any marks between.
  std::int64_t exponent = 0;  ///< The value is 0.DIGITS times ten to this power.
};

class CellNumberReader {
 public:
  GPUSORT_HD CellNumberReader(ByteView text, char decimal_mark)
      : in_{text}, decimal_mark_(decimal_mark) {}

  /// Takes a sign before the digits, or as accountants write it: 5- and (5).
  GPUSORT_HD CellNumber read() {
    const bool bracketed = in_.take('(');
    const bool has_minus = !bracketed && (in_.take('-') || in_.take_word("\xE2\x88\x92"));
    const bool has_sign = bracketed || has_minus || in_.take('+');
    number_.infinite = in_.take_word("INFINITY") || in_.take_word("INF");
    if (!number_.infinite && !(read_digits() && read_exponent())) return {};
    if (bracketed && !in_.take(')')) return {};
    number_.negative = bracketed || has_minus || (!has_sign && in_.take('-'));
    number_.is_valid = in_.at_end();
    return number_;
  }

 private:
  GPUSORT_HD bool read_digits() {
    const u32 begin = in_.at;
    const bool may_be_grouped = in_.peek() != '0';
    u32 whole = skip_run();
    if (may_be_grouped && whole >= 1 && whole <= 3) {
      u32 group = 3;  // Groups before the last may have two digits, as in India.
      while (take_thousands_mark()) {
        group = skip_run();
        if (group != 2 && group != 3) return false;
        whole += group;
      }
      if (group != 3) return false;
    }
    u32 fraction = 0;
    if (in_.take(decimal_mark_)) {
      number_.has_marks = true;
      fraction = skip_run();
    }

    ByteView& digits = number_.digits;
    digits = in_.text.slice(begin, in_.at);
    number_.exponent = whole;
    for (; digits.size > 0 && !is_significant(digits[0]); digits = digits.slice(1, digits.size)) {
      if (digits[0] == '0') --number_.exponent;
    }
    while (digits.size > 0 && !is_significant(digits[digits.size - 1])) --digits.size;
    return whole + fraction > 0;
  }

  GPUSORT_HD bool read_exponent() {
    if (!in_.take('e') && !in_.take('E')) return true;
    const bool negative = in_.take('-');
    if (!negative) in_.take('+');
    const u32 count = in_.digits_ahead();
    if (count == 0 || count > 18) return false;
    const auto power = static_cast<std::int64_t>(in_.take_digits(count));
    number_.exponent += negative ? -power : power;
    return true;
  }

  /// Takes a thousands separator: whichever of point and comma is not the decimal mark, an
  /// apostrophe, or a space (plain, no-break in Latin-1 or UTF-8, or narrow).
  GPUSORT_HD bool take_thousands_mark() {
    if (in_.take(decimal_mark_ == '.' ? ',' : '.')) return number_.has_marks = true;
    return in_.take('\'') || in_.take(' ') || in_.take('\xA0') || in_.take_word("\xC2\xA0") ||
           in_.take_word("\xE2\x80\xAF");
  }

  GPUSORT_HD u32 skip_run() {
    const u32 count = in_.digits_ahead();
    in_.at += count;
    return count;
  }

  GPUSORT_HD static bool is_significant(u8 byte) { return byte != '0' && is_digit(byte); }

  TextReader in_;
  char decimal_mark_;
  CellNumber number_;
};

/// The first byte encodes the sign and the exponent. An extreme exponent follows in 8 bytes
/// instead. Then come the digits, two to a byte, with the lowest bit set if more follow.
template <class Output>
GPUSORT_HD void encode_cell_number(const CellNumber& number, Output& out) {
  constexpr u8 kZero = 0x80;
  constexpr u8 kTiny = 0x81;
  constexpr u8 kAboutOne = 0xB0;
  constexpr u8 kHuge = 0xFE;
  if (!number.infinite && number.digits.size == 0) return out.put(kZero);
  const u8 direction = out.flip;
  if (number.negative) out.flip ^= 0xFF;

  const std::int64_t first = kAboutOne + number.exponent;
  if (number.infinite) {
    out.put(0xFF);
  } else if (first > kTiny && first < kHuge) {
    out.put(static_cast<u8>(first));
  } else {
    out.put(number.exponent < 0 ? kTiny : kHuge);
    out.put(static_cast<u64>(number.exponent), 8);
  }

  u32 pair = 0;
  bool is_half = false;
  for (u32 i = 0; i < number.digits.size; ++i) {
    if (!is_digit(number.digits[i])) continue;
    is_half = !is_half;
    pair = is_half ? 10 * (number.digits[i] - '0') : pair + (number.digits[i] - '0');
    const bool is_last = i + 1 == number.digits.size;
    if (is_last || !is_half) out.put(static_cast<u8>(2 * pair + (is_last ? 0 : 1)));
  }
  out.flip = direction;
}

}  // namespace gpusort
