// Classes of bytes, as the C locale has them.
#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

GPUSORT_HD inline bool is_digit(u8 byte) { return static_cast<u8>(byte - '0') < 10; }
GPUSORT_HD inline bool is_lower(u8 byte) { return static_cast<u8>(byte - 'a') < 26; }
GPUSORT_HD inline bool is_letter(u8 byte) { return is_lower(byte | 0x20); }
GPUSORT_HD inline u8 to_upper(u8 byte) { return is_lower(byte) ? byte ^ 0x20 : byte; }

/// A newline counts as a blank. It occurs only in records that have another terminator or quotes.
GPUSORT_HD inline bool is_blank(u8 byte) { return byte == ' ' || byte == '\t' || byte == '\n'; }

/// Returns the first place from `at` on that holds no blank, or the size of `text`.
GPUSORT_HD inline u32 skip_blanks(ByteView text, u32 at = 0) {
  while (at < text.size && is_blank(text[at])) ++at;
  return at;
}

GPUSORT_HD inline u32 skip_digits(ByteView text, u32 at) {
  while (at < text.size && is_digit(text[at])) ++at;
  return at;
}

}  // namespace gpusort
