// Turns a CSV row into its key.
#pragma once

#include "keys/cell_address.hpp"
#include "keys/cell_missing.hpp"
#include "keys/cell_value.hpp"
#include "keys/key_output.hpp"
#include "keys/row_fault.hpp"
#include "keys/version.hpp"

namespace gpusort {

/// The first byte of a cell's key. A descending key does not invert it.
enum CellClass : u8 { kComesFirst, kComesLast, kBlankRow };

/// `limit` is 128 at most, and `kReadSlack` bytes must follow `text`.
GPUSORT_HD inline bool has_byte_below(ByteView text, u8 limit) {
  constexpr u64 kOnes = 0x0101010101010101;
  for (u32 at = 0; at < text.size; at += 8) {
    const u64 word = load_little_endian(text.data + at);
    const u64 low = (word - kOnes * limit) & ~word & (kOnes << 7);
    if (low != 0) return at + trailing_zeros(low) / 8 < text.size;
  }
  return false;
}

/// A cell may hold any byte, so 0 and 1 are escaped, which frees 0 to end the text.
template <class Output>
GPUSORT_HD void put_escaped(u8 byte, Output& out) {
  if (byte <= 1) out.put(1);
  out.put(byte <= 1 ? byte + 1 : byte);
}

/// A Cursor is a CellCursor or a JsonString.
template <class Cursor, class Output>
GPUSORT_HD void encode_cell_text(Cursor text, Column::Type type, Output& out) {
  const ByteView raw = text.raw();
  if (type == Column::Type::kText && text.is_plain() && !has_byte_below(raw, 2)) {
    out.put_each(raw, [](u8 byte) { return byte; });
    return out.put(0);
  }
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

/// Values that are not in `list` follow those that are, in byte order.
template <class Cursor, class Output>
GPUSORT_HD void encode_listed(const Cursor& text, const WordTable& list, Output& out) {
  const u32 rank = list.rank_of(text);
  out.put(rank, sizeof rank);
  if (rank == WordTable::kAbsent) encode_cell_text(text, Column::Type::kText, out);
}

/// For a field that `is_text`.
template <class Cursor, class Output>
GPUSORT_HD void encode_typed_text(const KeySpec& spec, const CellField& field, const Cursor& text,
                                  Output& out) {
  field.type == Column::Type::kListed ? encode_listed(text, spec.list, out)
                                      : encode_cell_text(text, field.type, out);
}

/// Encodes a trimmed, non-missing value as a number, a date or, if no type was stated, as text.
template <class Output>
GPUSORT_HD CellFault encode_cell_value(const KeySpec& spec, const CellField& field,
                                       CellCursor value, Output& out) {
  enum Rank : u8 { kNumber, kDate, kText };
  const bool is_stated = field.type != Column::Type::kAuto;
  const auto begin = [&](Rank rank, CellKind kind, bool is_new_spelling) {
    if (!is_stated) out.put(rank);
    if (kind != field.usual_kind && field.usual_kind != CellKind::kUnknown) out.note_odd_value();
    if (is_new_spelling) out.note_new_spelling();
  };
  bool unclear = false;
  if (is_stated ? field.type == Column::Type::kNumber : !field.has_date_format) {
    const CellNumber number = read_cell_number(value.raw(), field, unclear);
    if (unclear && (is_stated || number.is_valid)) return CellFault::kDecimalMark;
    if (number.is_valid) {
      const bool has_unit = number.unit != kNoUnit;
      begin(kNumber, has_unit && field.unit == kAnyUnit ? CellKind::kAmount : CellKind::kNumber,
            has_unit || number.is_new_spelling);
      if (has_unusual_mark(number, field)) out.note_odd_value();
      encode_cell_number(number, out);
      return CellFault::kNone;
    }
    if (is_stated) return CellFault::kNoNumber;
  }
  if (field.has_dates) {
    unclear = false;
    const CellDate date = read_cell_date(value.raw(), field, spec.date_format, unclear);
    if (unclear) return CellFault::kDateOrder;
    if (date.is_valid) {
      begin(kDate, date.kind, date.is_new_spelling);
      encode_cell_date(date, out);
      return CellFault::kNone;
    }
    if (is_stated) return CellFault::kNoDate;
  } else if (Output::kMeasures && field.usual_kind == CellKind::kText && may_be_date(value.raw()) &&
             read_any_date(value.raw(), field, spec.date_format).is_valid) {
    out.note_odd_value();
  }
  begin(kText, CellKind::kText, /*is_new_spelling=*/false);
  encode_cell_text(value, Column::Type::kText, out);
  return CellFault::kNone;
}

/// Whether the user has named the `value` of `cell` as missing, with or without its escapes.
GPUSORT_HD inline bool is_stated_null(const KeySpec& spec, ByteView cell, const CellCursor& value) {
  return spec.nulls.data != nullptr && (spec.nulls.rank_of(value) != WordTable::kAbsent ||
                                        spec.nulls.rank_of(ByteCursor{cell}) != WordTable::kAbsent);
}

/// As `means_no_value`. Under an escape, the value of `\N` is "N".
GPUSORT_HD inline bool lacks_value(const KeySpec& spec, ByteView cell, const CellCursor& value) {
  return means_no_value(value.raw()) || (spec.syntax.escapes_all && means_no_value(cell));
}

/// Writes a cell's CellClass, and sets the direction for its value.
template <class Output>
GPUSORT_HD void begin_cell(const KeyPart& part, bool is_missing, Output& out) {
  out.flip = 0;
  out.put(is_missing == part.cell.nulls_first ? kComesFirst : kComesLast);
  out.flip = part.descending ? 0xFF : 0;
}

/// `cell` has its quoting.
template <class Output>
GPUSORT_HD CellFault encode_cell_content(const KeySpec& spec, const KeyPart& part, ByteView cell,
                                         Output& out) {
  const CellField& field = part.cell;
  CellCursor value(cell, spec.syntax);
  if (!field.is_text()) value.trim();
  bool is_missing = (field.is_text() ? value.at_end() : means_missing(value.raw())) ||
                    is_stated_null(spec, cell, value);
  if (!is_missing && field.has_values && lacks_value(spec, cell, value)) {
    is_missing = true;
    out.note_new_spelling();
  }
  begin_cell(part, is_missing, out);
  if (is_missing) return CellFault::kNone;

  if (field.is_text()) {
    encode_typed_text(spec, field, value, out);
  } else if (field.type == Column::Type::kIp) {
    const CellAddress address = read_cell_address(value.raw());
    if (!address.is_valid) return CellFault::kNoAddress;
    encode_cell_address(address, out);
  } else {
    return encode_cell_value(spec, field, value, out);
  }
  return CellFault::kNone;
}

template <class Output>
GPUSORT_HD CellFault encode_cell(const KeySpec& spec, const KeyPart& part, Cells& cells,
                                 Output& out) {
  if (!part.cell.is_rest) return encode_cell_content(spec, part, cells.at(part.cell.column), out);
  const ByteView rest = cells.from(part.cell.column);
  out.flip = part.descending ? 0xFF : 0;
  for (u32 i = 0; i < rest.size; ++i) put_escaped(rest[i], out);
  out.put(0);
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
      if (encode_cell(spec, spec.parts[i], cells, out) != CellFault::kNone) out.note_bad_value();
      out.end_part(i);
    }
    if constexpr (Output::kMeasures) {
      if (spec.syntax.has_clean_quotes && cells.has_met_stray_quote()) out.note_odd_value();
      if (!has_line_end(row)) return out;
      if (find_row_fault(row, spec.syntax) != RowFault::kNone) out.note_bad_value();
      if (spec.syntax.doubts_quotes && may_be_several_rows(row, spec.syntax)) out.note_odd_value();
    }
    return out;
  }
};

}  // namespace gpusort
