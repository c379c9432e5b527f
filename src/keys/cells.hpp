// The cells of a CSV row. A quote opens a quoted part only at the start of a cell.
#pragma once

#include "keys/ascii.hpp"
#include "keys/key_spec.hpp"

namespace gpusort {

/// Reads the value of a cell, without its quoting.
class CellCursor {
 public:
  GPUSORT_HD explicit CellCursor(ByteView cell) : next_(cell.data), end_(cell.data + cell.size) {
    quoted_ = at('"');
    if (quoted_) advance();
  }

  [[nodiscard]] GPUSORT_HD bool at_end() const { return next_ == end_; }
  [[nodiscard]] GPUSORT_HD u8 byte() const { return *next_; }
  [[nodiscard]] GPUSORT_HD bool at(u8 wanted) const { return !at_end() && *next_ == wanted; }
  [[nodiscard]] GPUSORT_HD bool at_digit() const { return !at_end() && is_digit(*next_); }

  GPUSORT_HD void advance() {
    ++next_;
    if (!quoted_ || !at('"')) return;
    ++next_;
    quoted_ = at('"');  // Two quotes stand for one, and a single one closes.
  }

  /// Leaves out the blanks at both ends of the value.
  GPUSORT_HD void trim() {
    while (!at_end() && is_blank(*next_)) advance();
    if (!quoted_) {
      while (!at_end() && is_blank(end_[-1])) --end_;
      return;
    }
    const u8* after_last = next_;
    for (CellCursor rest = *this; !rest.at_end(); rest.advance()) {
      if (!is_blank(rest.byte())) after_last = rest.next_ + 1;
    }
    end_ = after_last;
  }

  /// The bytes that are left. After `trim` they are the value, unless that holds a quote.
  [[nodiscard]] GPUSORT_HD ByteView raw() const { return {next_, static_cast<u32>(end_ - next_)}; }

 private:
  const u8* next_;
  const u8* end_;
  bool quoted_ = false;
};

/// Whether a row has only white space and no delimiter.
GPUSORT_HD inline bool is_blank_row(ByteView row, u8 delimiter) {
  for (u32 i = 0; i < row.size; ++i) {
    if (row[i] == delimiter || !(is_blank(row[i]) || row[i] == '\r')) return false;
  }
  return true;
}

/// Finds cells by their number. It is fastest if they are asked for in order.
class Cells {
 public:
  GPUSORT_HD Cells(ByteView row, const TextSyntax& syntax) : row_(row), syntax_(syntax) {
    while (row_.size > 0 && row_[row_.size - 1] == '\r') --row_.size;
    enter(0);
  }

  /// Moves to the cell of that number, from 0. Returns false if the row is too short.
  GPUSORT_HD bool seek(u32 column) {
    if (column < column_) {
      column_ = 0;
      enter(0);
    }
    for (; column_ < column && end_ < row_.size; ++column_) enter(end_ + 1);
    return column_ == column;
  }

  /// The cell with its quoting, or an empty one if the row is too short.
  [[nodiscard]] GPUSORT_HD ByteView at(u32 column) {
    return seek(column) ? row_.slice(begin_, end_) : row_.slice(0, 0);
  }

  /// The row from that cell to its end, or an empty view if the row is too short.
  [[nodiscard]] GPUSORT_HD ByteView from(u32 column) {
    return seek(column) ? row_.slice(begin_, row_.size) : row_.slice(0, 0);
  }

 private:
  GPUSORT_HD void enter(u32 at) {
    while (syntax_.skips_spaces && at < row_.size && row_[at] == ' ') ++at;
    begin_ = at;
    while (at < row_.size && row_[at] == '"') {  // The cell's opening quote, or the second of two.
      ++at;
      while (at < row_.size && row_[at] != '"') ++at;
      at = min_of(at + 1, row_.size);
    }
    while (at < row_.size && row_[at] != syntax_.separator) ++at;
    end_ = at;
  }

  ByteView row_;
  TextSyntax syntax_;
  u32 column_ = 0;
  u32 begin_ = 0;
  u32 end_ = 0;
};

}  // namespace gpusort
