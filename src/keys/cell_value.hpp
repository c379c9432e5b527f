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

}  // namespace gpusort
