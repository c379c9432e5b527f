#pragma once

#include <algorithm>

#include "format/csv/quoting.hpp"

namespace gpusort {

/// Measures one record of varying size from its pieces, and holds none of them.
class RecordMeter {
 public:
  explicit RecordMeter(const RecordFormat& format) : format_(format) {}

  /// Takes the next piece, and returns whether the record's size is known. The first piece of a
  /// key-value record must hold its whole header.
  bool feed(Bytes piece) {
    if (format_.states_size()) {
      bytes_ = key_value_size(little_endian(piece.first(kKeyValueHeaderBytes)));
      return true;
    }
    const auto end = format_.has_quotes()
                         ? std::ranges::find_if(piece, [&](u8 byte) { return ends_row(byte); })
                         : std::ranges::find(piece, format_.terminator);
    bytes_ += end - piece.begin();
    return end != piece.end();
  }

  /// The record's size so far, including a terminator.
  [[nodiscard]] u64 bytes() const { return bytes_ + format_.trailer_size(); }
  [[nodiscard]] bool is_within_quotes() const { return state_ == Quoting::kInside; }

 private:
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
};

}  // namespace gpusort
