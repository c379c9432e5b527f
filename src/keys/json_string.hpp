#pragma once

#include "base/utf8.hpp"
#include "keys/cells.hpp"

namespace gpusort {

/// Reads the bytes that a JSON string stands for, in UTF-8. A lone surrogate takes three bytes, so
/// that bytes order as code points do. A backslash that starts no escape stands for itself.
class JsonString {
 public:
  /// `text` lies between the quotes, and `kReadSlack` bytes follow it.
  GPUSORT_HD explicit JsonString(ByteView text)
      : text_(text), is_plain_(find_byte(text, '\\') == text.size) {
    decode();
  }

  [[nodiscard]] GPUSORT_HD bool at_end() const { return left_ == 0; }
  [[nodiscard]] GPUSORT_HD u8 byte() const { return static_cast<u8>(bytes_); }
  [[nodiscard]] GPUSORT_HD bool at(u8 wanted) const { return !at_end() && byte() == wanted; }
  [[nodiscard]] GPUSORT_HD bool at_digit() const { return !at_end() && is_digit(byte()); }

  GPUSORT_HD void advance() {
    bytes_ >>= 8;
    if (--left_ == 0) decode();
  }

  /// Whether the string has no escape, and so is its `raw` text.
  [[nodiscard]] GPUSORT_HD bool is_plain() const { return is_plain_; }
  [[nodiscard]] GPUSORT_HD ByteView raw() const { return text_; }

 private:
  static constexpr u32 kNoEscape = ~u32{0};

  GPUSORT_HD void decode() {
    if (next_ == text_.size) return;
    left_ = 1;
    bytes_ = text_[next_++];
    if (bytes_ == '\\' && next_ < text_.size) decode_escape();
  }

  GPUSORT_HD GPUSORT_NOINLINE void decode_escape() {
    for (const char* pair = "\"\"\\\\//b\bf\fn\nr\rt\t"; *pair != 0; pair += 2) {
      if (text_[next_] != static_cast<u8>(pair[0])) continue;
      ++next_;
      bytes_ = static_cast<u8>(pair[1]);
      return;
    }
    u32 point = code_unit_at(next_ - 1);
    if (point == kNoEscape) return;
    next_ += 5;
    if (const u32 low = code_unit_at(next_); point >> 10 == 0x36 && low >> 10 == 0x37) {
      point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
      next_ += 6;
    }
    u8 utf8[4] = {};
    left_ = static_cast<u32>(put_utf8(point, utf8) - utf8);
    bytes_ = utf8[0] | u32{utf8[1]} << 8 | u32{utf8[2]} << 16 | u32{utf8[3]} << 24;
  }

  /// The value of the escape \uXXXX that starts at `at`, if one does.
  [[nodiscard]] GPUSORT_HD u32 code_unit_at(u32 at) const {
    if (text_.size - at < 6 || text_[at] != '\\' || text_[at + 1] != 'u') return kNoEscape;
    u32 unit = 0;
    for (u32 i = at + 2; i < at + 6; ++i) {
      const u8 digit = to_upper(text_[i]);
      if (!is_digit(digit) && (digit < 'A' || digit > 'F')) return kNoEscape;
      unit = 16 * unit + (is_digit(digit) ? digit - '0' : digit - 'A' + 10);
    }
    return unit;
  }

  ByteView text_;
  bool is_plain_;
  u32 next_ = 0;   // The place in `text_` after the current character.
  u32 bytes_ = 0;  // What is left of that character, the next byte lowest.
  u32 left_ = 0;
};

}  // namespace gpusort
