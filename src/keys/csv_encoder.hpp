// Turns a CSV row into its key.
#pragma once

#include "keys/cell_date.hpp"
#include "keys/cell_number.hpp"
#include "keys/cells.hpp"
#include "keys/key_output.hpp"
#include "keys/version.hpp"

namespace gpusort {

/// The first byte of a cell's key. A descending key does not invert it.
enum CellClass : u8 { kHasValue, kMissing, kBlankRow };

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

GPUSORT_HD inline CellNumber read_cell_number(ByteView text, Reading marks, bool& fault) {
  return read_either(
      marks, [=](bool point) { return CellNumberReader(text, point ? '.' : ',').read(); },
      [](const CellNumber& number) { return number.has_marks; }, fault);
}

GPUSORT_HD inline CellDate read_cell_date(ByteView text, Reading order, bool& fault) {
  return read_either(
      order, [=](bool day_first) { return CellDateReader(text, day_first).read(); },
      [](const CellDate& date) { return date.has_order && !date.is_dotted; }, fault);
}

GPUSORT_HD inline bool means_missing(ByteView text) {
  if (text.size > 4) return false;
  const u64 word = load_big_endian(text.data, text.size);
  const auto is = [=](const char* name) {
    u64 wanted = 0;
    u32 size = 0;
    for (; name[size] != 0; ++size) wanted |= u64{static_cast<u8>(name[size])} << (56 - 8 * size);
    return word == wanted && text.size == size;
  };
  return is("") || is("NA") || is("N/A") || is("n/a") || is("NaN") || is("nan") || is("null") ||
         is("NULL");
}

/// A cell may hold any byte, so 0 and 1 are escaped, which frees 0 to end the text.
template <class Output>
GPUSORT_HD void put_escaped(u8 byte, Output& out) {
  if (byte <= 1) out.put(1);
  out.put(byte <= 1 ? byte + 1 : byte);
}

template <class Output>
GPUSORT_HD void encode_cell_text(CellCursor text, Column::Type type, Output& out) {
  while (!text.at_end()) {
    if (type == Column::Type::kNatural && text.at_digit()) {
      out.put('0');
      put_version_number(text, out);
      continue;
    }
    put_escaped(type == Column::Type::kNoCase ? to_upper(text.byte()) : text.byte(), out);
    text.advance();
  }
  out.put(0);
}

/// Encodes a trimmed, non-missing value as a number, a date or, if no type was stated, as text.
template <class Output>
GPUSORT_HD CellFault encode_cell_value(const CellField& field, CellCursor value, Output& out) {
  enum Kind : u8 { kNumber, kDate, kText };
  const bool is_stated = field.type != Column::Type::kAuto;
  bool unclear = false;
  if (!is_stated || field.type == Column::Type::kNumber) {
    const CellNumber number = read_cell_number(value.raw(), field.decimal_mark, unclear);
    if (unclear && (is_stated || number.is_valid)) return CellFault::kDecimalMark;
    if (number.is_valid) {
      if (!is_stated) out.put(kNumber);
      encode_cell_number(number, out);
      return CellFault::kNone;
    }
    if (is_stated) return CellFault::kNoNumber;
  }
  if (field.has_dates) {
    unclear = false;
    const CellDate date = read_cell_date(value.raw(), field.date_order, unclear);
    if (unclear) return CellFault::kDateOrder;
    if (date.is_valid) {
      if (!is_stated) out.put(kDate);
      encode_cell_date(date, out);
      return CellFault::kNone;
    }
    if (is_stated) return CellFault::kNoDate;
  }
  out.put(kText);
  encode_cell_text(value, Column::Type::kText, out);
  return CellFault::kNone;
}

template <class Output>
GPUSORT_HD CellFault encode_cell(const KeyPart& part, Cells& cells, Output& out) {
  const CellField& field = part.cell;
  if (field.is_rest) {
    const ByteView rest = cells.from(field.column);
    out.flip = part.descending ? 0xFF : 0;
    for (u32 i = 0; i < rest.size; ++i) put_escaped(rest[i], out);
    out.put(0);
    return CellFault::kNone;
  }
  CellCursor value(cells.at(field.column));
  if (!field.is_text()) value.trim();
  const bool is_missing = field.is_text() ? value.at_end() : means_missing(value.raw());
  out.flip = 0;
  out.put(is_missing ? kMissing : kHasValue);
  if (is_missing) return CellFault::kNone;

  out.flip = part.descending ? 0xFF : 0;
  if (!field.is_text()) return encode_cell_value(field, value, out);
  encode_cell_text(value, field.type, out);
  return CellFault::kNone;
}

/// The encoder for CSV rows, with the interface of those in encoder.hpp. Blank rows sort last, so
/// that a batch can drop them from its end.
struct CsvEncoder {
  template <class Output>
  GPUSORT_HD static Output encode(const KeySpec& spec, ByteView row, Output out) {
    if (is_blank_row(row, spec.syntax.separator)) {
      out.flip = 0;
      out.put(kBlankRow);
      return out;
    }
    Cells cells(row, spec.syntax);
    for (u32 i = 0; i < spec.part_count; ++i) {
      if (encode_cell(spec.parts[i], cells, out) != CellFault::kNone) out.note_bad_value();
    }
    return out;
  }
};

}  // namespace gpusort
