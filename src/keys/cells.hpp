// The cells of a CSV row. A quote opens a quoted part only at the start of a cell.
#pragma once

#include <string>

#include "keys/ascii.hpp"
#include "keys/key_spec.hpp"

namespace gpusort {

/// The lowest bit that is set in the result lies in the first byte of `word` that equals `byte`.
GPUSORT_HD inline u64 mark_first(u64 word, u8 byte) {
  constexpr u64 kOnes = 0x0101010101010101;
  const u64 difference = word ^ (kOnes * byte);
  return (difference - kOnes) & ~difference & (kOnes << 7);
}

/// Returns the first place of `byte` from `at` on, or the size of `text`. It reads whole words, so
/// `kReadSlack` bytes must follow.
GPUSORT_HD inline u32 find_byte(ByteView text, u8 byte, u32 at = 0) {
  for (; at < text.size; at += 8) {
    const u64 marks = mark_first(load_little_endian(text.data + at), byte);
    if (marks != 0) return min_of(at + trailing_zeros(marks) / 8, text.size);
  }
  return text.size;
}

/// Reads the value of a cell, without its quoting.
class CellCursor {
 public:
  GPUSORT_HD CellCursor(ByteView cell, const TextSyntax& syntax)
      : next_(cell.data),
        end_(cell.data + cell.size),
        quote_(syntax.quote),
        escape_(syntax.escape),
        escapes_all_(syntax.escapes_all) {
    quoted_ = quote_ != 0 && at(quote_);
    quoted_ ? advance() : skip_escape();
  }

  [[nodiscard]] GPUSORT_HD bool at_end() const { return next_ == end_; }
  [[nodiscard]] GPUSORT_HD u8 byte() const { return *next_; }
  [[nodiscard]] GPUSORT_HD bool at(u8 wanted) const { return !at_end() && *next_ == wanted; }
  [[nodiscard]] GPUSORT_HD bool at_digit() const { return !at_end() && is_digit(*next_); }

  GPUSORT_HD void advance() {
    ++next_;
    if (quoted_ && at(quote_)) {
      ++next_;
      quoted_ = at(quote_);  // Two quotes stand for one, and a single one closes.
    }
    skip_escape();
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

  /// Whether the rest of the value is just the bytes that are left.
  [[nodiscard]] GPUSORT_HD bool is_plain() const { return !quoted_ && !escapes_all_; }

  /// The bytes that are left. After `trim` they are the value, unless that holds a quote or an
  /// escape.
  [[nodiscard]] GPUSORT_HD ByteView raw() const { return {next_, static_cast<u32>(end_ - next_)}; }

 private:
  GPUSORT_HD void skip_escape() {
    if (escape_ == 0 || end_ - next_ < 2 || *next_ != escape_) return;
    if (escapes_all_ || (quoted_ && (next_[1] == quote_ || next_[1] == escape_))) ++next_;
  }

  const u8* next_;
  const u8* end_;
  u8 quote_;
  u8 escape_;
  bool escapes_all_;
  bool quoted_ = false;
};

/// The bytes that a CellCursor or a JsonString has left.
template <class Cursor>
[[nodiscard]] std::string text_of(Cursor value)
  requires requires { value.advance(); }
{
  std::string text;
  for (; !value.at_end(); value.advance()) text += static_cast<char>(value.byte());
  return text;
}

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

  /// The value of that cell.
  [[nodiscard]] GPUSORT_HD CellCursor value(u32 column) { return {at(column), syntax_}; }

  [[nodiscard]] GPUSORT_HD ByteView row() const { return row_; }
  /// The quoted part of the current cell, with its quotes, or an empty view at the cell's start.
  [[nodiscard]] GPUSORT_HD ByteView quoted_part() const { return row_.slice(begin_, quoted_end_); }
  /// Whether the current cell goes on after its closing quote.
  [[nodiscard]] GPUSORT_HD bool has_stray_quote() const {
    return begin_ < quoted_end_ && quoted_end_ < end_;
  }
  /// Whether a cell that it has passed does.
  [[nodiscard]] GPUSORT_HD bool has_met_stray_quote() const { return has_met_stray_quote_; }

 private:
  GPUSORT_HD void enter(u32 at) {
    while (syntax_.skips_spaces && at < row_.size && row_[at] == ' ') ++at;
    begin_ = at;
    // The cell's opening quote, or the second of two.
    while (at < row_.size && row_[at] == syntax_.quote && syntax_.quote != 0)
      at = min_of(find(syntax_.quote, at + 1, syntax_.escape != 0) + 1, row_.size);
    quoted_end_ = at;
    end_ = find(syntax_.separator, at, syntax_.escapes_all);
    has_met_stray_quote_ = has_met_stray_quote_ || has_stray_quote();
  }

  /// The first place from `at` on of a `byte` that is not escaped, or the row's size.
  [[nodiscard]] GPUSORT_HD u32 find(u8 byte, u32 at, bool has_escapes) const {
    if (!has_escapes) return find_byte(row_, byte, at);
    while (at < row_.size && row_[at] != byte) at += row_[at] == syntax_.escape ? 2 : 1;
    return min_of(at, row_.size);
  }

  ByteView row_;
  TextSyntax syntax_;
  u32 column_ = 0;
  u32 begin_ = 0;
  u32 quoted_end_ = 0;
  u32 end_ = 0;
  bool has_met_stray_quote_ = false;
};

}  // namespace gpusort
