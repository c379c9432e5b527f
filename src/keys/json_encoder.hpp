// Turns a line of JSON into its key.
#pragma once

#include "keys/csv_encoder.hpp"
#include "keys/json_scanner.hpp"

namespace gpusort {

/// The encoder for JSON Lines, with the interface of those in encoder.hpp. The `column` of each
/// part is where its path starts in KeySpec::paths.
struct JsonEncoder {
  /// The longest number, date or address that may have escapes, once those are decoded.
  static constexpr u32 kMaxEscapedBytes = 96;

  [[nodiscard]] GPUSORT_HD GPUSORT_NOINLINE static JsonValue find(const KeySpec& spec,
                                                                  const KeyPart& part,
                                                                  ByteView line) {
    return JsonScanner(line).find({spec.paths + part.cell.column});
  }

  template <class Output>
  GPUSORT_HD static Output encode(const KeySpec& spec, ByteView line, Output out) {
    if (is_blank_row(line, 0)) {
      out.put(kBlankRow);
      return out;
    }
    for (u32 i = 0; i < spec.part_count; ++i) {
      const JsonValue value = find(spec, spec.parts[i], line);
      if (value.text.size > 0) out.note_found(i);
      if (value.fault != JsonFault::kNone ||
          encode_value(spec, spec.parts[i], value, out) != CellFault::kNone)
        out.note_bad_value();
      out.end_part(i);
    }
    return out;
  }

  /// Without a stated type, kNoNumber means that the value is not JSON.
  template <class Output>
  GPUSORT_HD static CellFault encode_value(const KeySpec& spec, const KeyPart& part,
                                           const JsonValue& value, Output& out) {
    const CellField& field = part.cell;
    const bool is_missing = means_missing(value.text) ||
                            (spec.nulls.data != nullptr &&
                             spec.nulls.rank_of(JsonString(value.content())) != WordTable::kAbsent);
    if (is_missing || field.is_text() || field.type == Column::Type::kAuto) {
      begin_cell(part, is_missing, out);
      if (is_missing) return CellFault::kNone;
      if (!field.is_text()) return encode_untyped(value, out);
      value.is_string() ? encode_typed_text(spec, field, JsonString(value.content()), out)
                        : encode_typed_text(spec, field, CellCursor(value.text, {}), out);
      return CellFault::kNone;
    }
    if (field.type == Column::Type::kNumber && !value.is_string()) {
      begin_cell(part, /*is_missing=*/false, out);
      return encode_number(value.text, out);
    }
    return encode_as_cell(spec, part, value, out);
  }

 private:
  GPUSORT_HD GPUSORT_NOINLINE static CellNumber read_number(ByteView text) {
    return CellNumberReader(text, '.', kNoUnit).read();
  }

  template <class Output>
  GPUSORT_HD static CellFault encode_number(ByteView text, Output& out) {
    const CellNumber number = read_number(text);
    if (!number.is_valid) return CellFault::kNoNumber;
    encode_cell_number(number, out);
    return CellFault::kNone;
  }

  template <class Output>
  GPUSORT_HD static CellFault encode_untyped(const JsonValue& value, Output& out) {
    enum Rank : u8 { kFalse, kTrue, kNumber, kString, kContainer };
    if (value.is_string()) {
      out.put(kString);
      encode_cell_text(JsonString(value.content()), Column::Type::kText, out);
    } else if (value.is_container()) {
      out.put(kContainer);
      encode_cell_text(CellCursor(value.text, {}), Column::Type::kText, out);
    } else if (TextReader in{value.text}; is_letter(in.peek()) &&
                                          in.take_one_of("false true ", /*is_exact=*/true) != 0 &&
                                          in.at_end()) {
      out.put(value.text[0] == 't' ? kTrue : kFalse);
    } else {
      out.put(kNumber);
      return encode_number(value.text, out);
    }
    return CellFault::kNone;
  }

  /// The parsers of cells read plain bytes, so a string with escapes is first decoded.
  template <class Output>
  GPUSORT_HD GPUSORT_NOINLINE static CellFault encode_as_cell(const KeySpec& spec,
                                                              const KeyPart& part,
                                                              const JsonValue& value, Output& out) {
    alignas(u64) u8 decoded[kMaxEscapedBytes + kReadSlack];
    ByteView text = value.content();
    if (JsonString rest(text); !rest.is_plain()) {
      u32 size = 0;
      for (; !rest.at_end() && size < kMaxEscapedBytes; rest.advance())
        decoded[size++] = rest.byte();
      if (rest.at_end()) text = {decoded, size};
    }
    return encode_cell_content(spec, part, text, out);
  }
};

}  // namespace gpusort
