// Reads a cell as a number or a date, in the spelling that its column has.
#pragma once

#include "keys/cell_date.hpp"
#include "keys/cell_number.hpp"
#include "keys/date_format.hpp"
#include "keys/iso_date.hpp"

namespace gpusort {

/// Parses a value that has two possible spellings (see Reading) by calling `read(bool first)`.
/// `differ(value)` says whether the spelling could matter. Sets `fault` if the value fits only the
/// spelling that `reading` rules out, or if it fits both and `reading` is unsettled.
template <class Read, class Differ>
GPUSORT_HD auto read_either(Reading reading, const Read& read, const Differ& differ, bool& fault) {
  const bool prefers_second = reading == Reading::kSecond || reading == Reading::kSecondIfBoth;
  const auto preferred = read(!prefers_second);
  const bool is_settled = reading == Reading::kFirst || reading == Reading::kSecond;
  if (preferred.is_valid && (reading != Reading::kUnsettled || !differ(preferred)))
    return preferred;
  const auto other = read(prefers_second);
  fault = other.is_valid && (is_settled || preferred.is_valid);
  return is_settled || preferred.is_valid ? preferred : other;
}

GPUSORT_HD inline CellNumber read_cell_number(ByteView text, const CellField& field, bool& fault) {
  return read_either(
      field.decimal_mark,
      [&](bool point) { return CellNumberReader(text, point ? '.' : ',', field.unit).read(); },
      [](const CellNumber& number) { return number.has_marks; }, fault);
}

/// Whether it fits only the decimal mark that the column's first rows did not have.
GPUSORT_HD inline bool has_unusual_mark(const CellNumber& number, const CellField& field) {
  return number.has_marks &&
         field.decimal_mark ==
             (number.has_decimal_comma ? Reading::kFirstIfBoth : Reading::kSecondIfBoth);
}

GPUSORT_HD GPUSORT_NOINLINE inline CellDate read_usual_date(ByteView text, bool day_first,
                                                            Reading short_date) {
  return CellDateReader(text, day_first, short_date).read();
}

GPUSORT_HD inline CellDate read_cell_date(ByteView text, const CellField& field, ByteView format,
                                          bool& fault) {
  if (field.has_date_format) return DateFormatReader(text).read(format);
  if (const CellDate date = read_iso_date(text); date.is_valid) return date;
  return read_either(
      field.date_order,
      [&](bool day_first) { return read_usual_date(text, day_first, field.short_date); },
      [](const CellDate& date) { return date.has_order && !date.is_dotted; }, fault);
}

/// As `read_cell_date`, also in a column that has too few dates to be sorted by them.
GPUSORT_HD GPUSORT_NOINLINE inline CellDate read_any_date(ByteView text, CellField field,
                                                          ByteView format) {
  if (!field.has_dates) field.date_order = Reading::kFirstIfBoth;
  bool unclear = false;
  return read_cell_date(text, field, format, unclear);
}

/// Rules out most text without parsing it: a date starts with a digit, or has one near its end and
/// a gap after the name of a month or a day.
GPUSORT_HD inline bool may_be_date(ByteView text) {
  constexpr u32 kLongestName = 10;
  constexpr u32 kLongestTail = 6;
  if (text.size < 4) return false;
  if (is_digit(text[0]) || text[0] == '[') return true;
  u32 name = 0;
  while (name < min_of(text.size, kLongestName) && is_letter(text[name])) ++name;
  if (name < 3 || name == text.size || is_digit(text[name])) return false;
  for (u32 back = 1; back <= min_of(text.size, kLongestTail); ++back) {
    if (is_digit(text[text.size - back])) return true;
  }
  return false;
}

}  // namespace gpusort
