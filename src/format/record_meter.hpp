#pragma once

#include <algorithm>
#include <utility>

#include "format/csv/quoting.hpp"

namespace gpusort {

/// Measures one record from its pieces, and holds none of them.
class RecordMeter {
 public:
  explicit RecordMeter(const RecordFormat& format) : format_(format) {}

  /// Takes the next piece, and returns whether the record's size is known. The first piece of a
  /// key-value record must hold its whole header.
  bool feed(Bytes piece) {
    if (has_ended_ || piece.empty()) return has_ended_;
    if (format_.states_size()) {
      bytes_ = key_value_size(little_endian(piece.first(kKeyValueHeaderBytes)));
      return has_ended_ = true;
    }
    const u64 end = find_end(piece);
    bytes_ += end;
    return has_ended_ = format_.is_fixed() ? bytes_ == format_.fixed_size : end < piece.size();
  }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  /// Whether it has ended, or is longer than any budget allows.
  [[nodiscard]] bool is_settled() const { return has_ended_ || bytes() > kMaxRecordBytes; }
  /// The record's size so far, including a terminator.
  [[nodiscard]] u64 bytes() const { return bytes_ + format_.trailer_size(); }
  /// Whether it is within quotes, or a stray quote has joined rows in it.
  [[nodiscard]] bool has_unclosed_quote() const {
    return state_ == Quoting::kInside || has_stray_quote_;
  }

 private:
  /// Returns how much of `piece` is the record's content.
  u64 find_end(Bytes piece) {
    if (format_.is_fixed()) return std::min<u64>(piece.size(), format_.fixed_size - bytes_);
    if (format_.has_quotes())
      return std::ranges::find_if(piece, [&](u8 byte) { return ends_row(byte); }) - piece.begin();
    return std::min(as_text(piece).find(static_cast<char>(format_.terminator)), piece.size());
  }

  bool ends_row(u8 byte) {
    const bool may_escape = byte != 0 && (format_.escapes_all || state_ == Quoting::kInside);
    const bool is_escaped =
        std::exchange(escapes_next_, !escapes_next_ && may_escape && byte == format_.escape);
    const bool is_line_end = byte == format_.terminator;
    if (byte == format_.quote && byte != 0 && !is_escaped) {
      if (state_ == Quoting::kOutside) spans_lines_ = false;
      state_ = state_ == Quoting::kInside                     ? Quoting::kClosed
               : state_ == Quoting::kClosed || at_cell_start_ ? Quoting::kInside
                                                              : Quoting::kOutside;
    } else if (state_ == Quoting::kClosed) {
      state_ = Quoting::kOutside;
      has_stray_quote_ |= spans_lines_ && byte != format_.delimiter && byte != '\r' && !is_line_end;
    }
    spans_lines_ |= is_line_end;
    const bool starts_cell =
        byte == format_.delimiter || (at_cell_start_ && byte == ' ' && format_.skips_spaces);
    at_cell_start_ = starts_cell && !is_escaped;
    return is_line_end && !is_escaped && state_ != Quoting::kInside;
  }

  RecordFormat format_;
  u64 bytes_ = 0;
  Quoting state_ = Quoting::kOutside;
  bool at_cell_start_ = true;
  bool escapes_next_ = false;
  bool spans_lines_ = false;  // Of the last quoted cell.
  bool has_stray_quote_ = false;
  bool has_ended_ = false;
};

}  // namespace gpusort
