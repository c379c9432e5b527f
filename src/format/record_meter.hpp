#pragma once

#include <algorithm>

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
  [[nodiscard]] bool is_within_quotes() const { return state_ == Quoting::kInside; }

 private:
  /// Returns how much of `piece` is the record's content.
  u64 find_end(Bytes piece) {
    if (format_.is_fixed()) return std::min<u64>(piece.size(), format_.fixed_size - bytes_);
    if (format_.has_quotes())
      return std::ranges::find_if(piece, [&](u8 byte) { return ends_row(byte); }) - piece.begin();
    return std::min(as_text(piece).find(static_cast<char>(format_.terminator)), piece.size());
  }

  bool ends_row(u8 byte) {
    if (byte == '"') {
      state_ = state_ == Quoting::kInside                     ? Quoting::kClosed
               : state_ == Quoting::kClosed || at_cell_start_ ? Quoting::kInside
                                                              : Quoting::kOutside;
    } else if (state_ == Quoting::kClosed) {
      state_ = Quoting::kOutside;
    }
    at_cell_start_ =
        byte == format_.delimiter || (at_cell_start_ && byte == ' ' && format_.skips_spaces);
    return byte == format_.terminator && !is_within_quotes();
  }

  RecordFormat format_;
  u64 bytes_ = 0;
  Quoting state_ = Quoting::kOutside;
  bool at_cell_start_ = true;
  bool has_ended_ = false;
};

}  // namespace gpusort
