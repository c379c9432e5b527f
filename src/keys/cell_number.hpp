// The parser and the encoder for numbers in CSV cells. Nothing is rounded.
#pragma once

#include "keys/cell_unit.hpp"

namespace gpusort {

struct CellNumber {
  bool is_valid = false;
  bool negative = false;
  bool infinite = false;
  bool has_marks = false;          ///< Whether a point or a comma is among its digits.
  bool has_decimal_comma = false;  ///< Whether it was read so.
  ByteView digits;  ///< From the first non-zero digit to the last, with any marks between.
  u32 digit_count = 0;
  std::int64_t exponent = 0;  ///< The value is 0.DIGITS times ten to this power.
  Unit unit = kNoUnit;
  bool is_new_spelling = false;  ///< See CellDate. Any number with a unit is new too.
};

class CellNumberReader {
 public:
  /// A number may have the `unit`, before or after its digits.
  GPUSORT_HD CellNumberReader(ByteView text, char decimal_mark, Unit unit)
      : in_{text}, decimal_mark_(decimal_mark), unit_(unit) {}

  /// Takes a sign before the digits, or as accountants write it: 5- and (5). A sign or a bracket
  /// may stand on either side of the unit.
  GPUSORT_HD CellNumber read() {
    if (!is_digit(in_.peek())) {
      read_sign();
      if (read_unit()) {
        // A spreadsheet's format for accounting shows 0 as "$ -".
        if (!has_sign_ && in_.peek() == '-' && in_.at + 1 == in_.text.size)
          return {.is_valid = true, .unit = number_.unit};
        read_sign();
      }
      number_.infinite = in_.take_word("INFINITY") || in_.take_word("INF");
    }
    if (!number_.infinite && !(read_digits() && read_exponent())) return {};
    if (!in_.at_end()) {
      read_last_sign();
      if (read_unit()) read_last_sign();
    }
    number_.has_decimal_comma = decimal_mark_ == ',';
    number_.is_valid = in_.at_end() && !is_bracket_open_;
    return number_;
  }

 private:
  GPUSORT_HD void read_sign() {
    if (has_sign_) return;
    is_bracket_open_ = in_.take('(');
    number_.is_new_spelling = in_.take_word("–");
    number_.negative =
        is_bracket_open_ || number_.is_new_spelling || in_.take('-') || in_.take_word("−");
    has_sign_ = number_.negative || in_.take('+');
  }

  GPUSORT_HD void read_last_sign() {
    if (is_bracket_open_) is_bracket_open_ = !in_.take(')');
    if (!has_sign_) has_sign_ = number_.negative = in_.take('-');
  }

  /// Takes the spaces around the unit too.
  GPUSORT_HD bool read_unit() {
    if (unit_ == kNoUnit || number_.unit != kNoUnit || in_.at_end() || is_digit(in_.peek()))
      return false;
    TextReader ahead = in_;
    while (ahead.take_any_space()) continue;
    number_.unit = take_unit(ahead, unit_);
    if (number_.unit == kNoUnit) return false;
    while (ahead.take_any_space()) continue;
    in_ = ahead;
    return true;
  }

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
      // In a price such as "9,-" the dash stands for no cents.
      if (fraction == 0 && in_.take_one_of("-- - – ") != 0) number_.is_new_spelling = true;
    }

    ByteView& digits = number_.digits;
    digits = in_.text.slice(begin, in_.at);
    number_.exponent = whole;
    for (; digits.size > 0 && !is_significant(digits[0]); digits = digits.slice(1, digits.size)) {
      if (digits[0] == '0') --number_.exponent;
    }
    number_.digit_count = static_cast<u32>(number_.exponent + fraction);
    for (; digits.size > 0 && !is_significant(digits[digits.size - 1]); --digits.size) {
      if (digits[digits.size - 1] == '0') --number_.digit_count;
    }
    return whole + fraction > 0;
  }

  GPUSORT_HD bool read_exponent() {
    const u32 begin = in_.at;
    if (!in_.take('e') && !in_.take('E')) return true;
    if (is_letter(in_.peek())) {  // As in 5EUR.
      in_.at = begin;
      return true;
    }
    const bool negative = in_.take('-');
    if (!negative) in_.take('+');
    const u32 count = in_.digits_ahead();
    if (count == 0 || count > 18) return false;
    const auto power = static_cast<std::int64_t>(in_.take_digits(count));
    number_.exponent += negative ? -power : power;
    return true;
  }

  /// Takes a thousands separator before a digit: whichever of point and comma is not the decimal
  /// mark, an apostrophe, or a space.
  GPUSORT_HD bool take_thousands_mark() {
    if (in_.at_end() || in_.peek() == static_cast<u8>(decimal_mark_)) return false;
    TextReader ahead = in_;
    const bool is_mark = ahead.take(decimal_mark_ == '.' ? ',' : '.');
    if (!(is_mark || ahead.take('\'') || ahead.take_any_space()) || !is_digit(ahead.peek()))
      return false;
    number_.has_marks = number_.has_marks || is_mark;
    in_ = ahead;
    return true;
  }

  GPUSORT_HD u32 skip_run() {
    const u32 count = in_.digits_ahead();
    in_.at += count;
    return count;
  }

  GPUSORT_HD static bool is_significant(u8 byte) { return byte != '0' && is_digit(byte); }

  TextReader in_;
  char decimal_mark_;
  Unit unit_;
  bool has_sign_ = false;
  bool is_bracket_open_ = false;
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

  const u8* next = number.digits.data;
  const auto take_digit = [&] {
    while (!is_digit(*next)) ++next;
    return *next++ - '0';
  };
  if constexpr (!Output::kWrites) {
    out.put(0, (number.digit_count + 1) / 2);  // Only the size counts.
  } else {
    for (u32 left = number.digit_count; left > 0; left -= min_of(left, 2U)) {
      const int tens = take_digit();
      const int pair = 10 * tens + (left > 1 ? take_digit() : 0);
      out.put(static_cast<u8>(2 * pair + (left > 2 ? 1 : 0)));
    }
  }
  out.flip = direction;
}

}  // namespace gpusort
