// Rows of CSV that are in truth several rows.
#pragma once

#include "keys/cells.hpp"

namespace gpusort {

enum class RowFault : u8 {
  kNone,
  kStrayQuote,    ///< A quoted cell spans lines, and goes on after its closing quote.
  kOtherLineEnd,  ///< Some rows end in CR alone, and others in LF.
};

GPUSORT_HD inline bool has_byte(ByteView text, u8 byte) {
  for (u32 at = 0; at < text.size; at += 64) {
    if (match_bytes(text.data + at, text.size - at, byte) != 0) return true;
  }
  return false;
}

/// Whether a row has CR or LF, apart from a CR at its end. Few do, and only those can have a fault.
GPUSORT_HD inline bool has_line_end(ByteView row) {
  if (row.size > 0 && row[row.size - 1] == '\r') --row.size;
  u64 found = 0;
  for (u32 at = 0; at < row.size; at += 64)
    found |= match_bytes(row.data + at, row.size - at, '\n') |
             match_bytes(row.data + at, row.size - at, '\r');
  return found != 0;
}

/// Whether some quote touches neither the end of a cell nor another quote. Most rows that span
/// lines have none, which is quicker to see than their cells.
GPUSORT_HD inline bool may_have_stray_quote(ByteView row, const TextSyntax& syntax) {
  bool is_inside = false;
  for (u32 at = 0; (at = find_byte(row, syntax.quote, at)) < row.size; ++at) {
    const u8 beside = is_inside ? (at + 1 < row.size ? row[at + 1] : syntax.separator)
                                : (at > 0 ? row[at - 1] : syntax.separator);
    if (beside != syntax.separator && beside != syntax.quote) return true;
    is_inside = !is_inside;
  }
  return false;
}

GPUSORT_HD GPUSORT_NOINLINE inline RowFault find_fault_in_cells(ByteView row,
                                                                const TextSyntax& syntax) {
  const u8 other_end = syntax.terminator == '\r' ? '\n' : '\r';
  Cells cells(row, syntax);
  bool has_other_end = false;
  u32 width = 0;
  for (u32 column = 0; cells.seek(column); ++column) {
    const ByteView cell = cells.at(column);
    const ByteView quoted = cells.quoted_part();
    if (cells.has_stray_quote() && has_byte(quoted, syntax.terminator))
      return RowFault::kStrayQuote;
    has_other_end = has_other_end || has_byte(cell.slice(quoted.size, cell.size), other_end);
    if (!cells.value(column).at_end()) width = column + 1;
  }
  // A stray CR within a row that has the usual cells is data.
  const bool is_data = other_end == '\r' && (syntax.width == 0 || width <= syntax.width);
  return has_other_end && !is_data ? RowFault::kOtherLineEnd : RowFault::kNone;
}

/// The lines of a row, and how many have the delimiters of a whole row.
struct LineCount {
  u32 all = 0;
  u32 blank = 0;
  u32 like_rows = 0;
};

/// It counts nothing unless the first line is like a row.
GPUSORT_HD inline LineCount count_lines(ByteView row, const TextSyntax& syntax) {
  LineCount count;
  for (u32 begin = 0, end = 0; begin <= row.size; begin = end + 1, ++count.all) {
    end = find_byte(row, syntax.terminator, begin);
    u32 cells = 1;
    for (u32 at = begin; at < end; at += 64)
      cells += count_ones(match_bytes(row.data + at, end - at, syntax.separator));
    if (cells == syntax.width) ++count.like_rows;
    if (count.like_rows == 0) return {};
    if (is_blank_row(row.slice(begin, end), syntax.separator)) ++count.blank;
  }
  return count;
}

/// Whether a row spans lines, each of which has the delimiters of a whole row. Text with one comma
/// on each line is too common to count. This decides how a file is quoted.
GPUSORT_HD inline bool looks_like_several_rows(ByteView row, const TextSyntax& syntax) {
  if (syntax.width < (syntax.separator == '\t' ? 2 : 3)) return false;
  const LineCount lines = count_lines(row, syntax);
  return lines.all > 1 && lines.like_rows == lines.all;
}

/// As `looks_like_several_rows`, but for a note, for which two lines in three are enough. One comma
/// on each line counts too, unless a space follows it as in prose.
GPUSORT_HD inline bool may_be_several_rows(ByteView row, const TextSyntax& syntax) {
  if (syntax.width < 2) return false;
  const LineCount lines = count_lines(row, syntax);
  if (lines.like_rows < 2 || u64{lines.like_rows} * 3 < u64{lines.all - lines.blank} * 2)
    return false;
  if (syntax.width > 2 || syntax.separator == '\t') return true;
  u32 spaced = 0;
  for (u32 at = 0; (at = find_byte(row, syntax.separator, at) + 1) < row.size;)
    spaced += row[at] == ' ' ? 1 : 0;
  return spaced <= lines.like_rows / 4;
}

GPUSORT_HD inline RowFault find_row_fault(ByteView row, const TextSyntax& syntax) {
  if (row.size > 0 && row[row.size - 1] == '\r') --row.size;
  const bool is_doubtful = has_byte(row, syntax.terminator == '\r' ? '\n' : '\r') ||
                           (has_byte(row, syntax.terminator) &&
                            (syntax.escape != 0 || may_have_stray_quote(row, syntax)));
  return is_doubtful ? find_fault_in_cells(row, syntax) : RowFault::kNone;
}

}  // namespace gpusort
