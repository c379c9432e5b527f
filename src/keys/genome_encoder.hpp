// Turns a line of a genome file into its key. Its fields end at tabs, and have no quoting.
#pragma once

#include "keys/csv_encoder.hpp"
#include "keys/fields.hpp"

namespace gpusort {

/// The encoder for BED, VCF and the like. A part of the type kNumber is a position, and any other
/// is a sequence's name. Names in `KeySpec::nulls` come last.
struct GenomeEncoder {
  static constexpr u32 kMaxDigits = 12;
  static constexpr u32 kPositionBytes = 5;

  /// Without the blanks that it may have at its ends.
  GPUSORT_HD static ByteView field(const Fields& fields, u32 column) {
    ByteView text = fields.text({.begin = {column}, .end = {column}});
    while (text.size > 0 && (text[text.size - 1] == '\r' || text[text.size - 1] == ' '))
      --text.size;
    return text.slice(skip_blanks(text), text.size);
  }

  GPUSORT_HD static bool is_position(ByteView text) {
    return text.size > 0 && text.size <= kMaxDigits && skip_digits(text, 0) == text.size;
  }

  template <class Output>
  GPUSORT_HD static Output encode(const KeySpec& spec, ByteView line, Output out) {
    if (is_blank_row(line, '\t')) {
      out.put(kBlankRow);
      return out;
    }
    if (line[0] == '#' || line[0] == '@') out.note_bad_value();  // A header's line, or a comment.
    const Fields fields(line, spec.syntax);
    for (u32 i = 0; i < spec.part_count; ++i) {
      const ByteView text = field(fields, spec.parts[i].cell.column);
      if (spec.parts[i].cell.type != Column::Type::kNumber) {
        encode_name(spec, text, out);
      } else if (is_position(text)) {
        out.put(TextReader{text}.take_digits(text.size), kPositionBytes);
      } else {
        out.note_bad_value();
      }
      out.end_part(i);
    }
    return out;
  }

 private:
  template <class Output>
  GPUSORT_HD static void encode_name(const KeySpec& spec, ByteView text, Output& out) {
    if (text.size == 0) out.note_bad_value();
    const CellCursor name(text, spec.syntax);
    if (spec.nulls.rank_of(name) != WordTable::kAbsent) return out.put(kComesLast);
    out.put(kComesFirst);
    spec.list.data != nullptr ? encode_listed(name, spec.list, out)
                              : encode_cell_text(name, Column::Type::kText, out);
  }
};

}  // namespace gpusort
