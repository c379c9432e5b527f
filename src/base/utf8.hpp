#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/types.hpp"

namespace gpusort {

/// Returns the length of the UTF-8 character that starts `text`, or 0 if there is no valid one.
[[nodiscard]] inline std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  const unsigned lead = byte(0);
  if (lead < 0x80) return text.empty() ? 0 : 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
  const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

/// Writes the one to four bytes of a character, and returns their end.
GPUSORT_HD inline u8* put_utf8(u32 point, u8* out) {
  u32 more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  *out++ = static_cast<u8>(more == 0 ? point : 0xFF80U >> more | point >> 6 * more);
  while (more-- > 0) *out++ = static_cast<u8>(0x80 | (point >> 6 * more & 0x3F));
  return out;
}

inline void append_utf8(std::string& text, u32 point) {
  std::array<u8, 4> bytes{};
  text += as_text({bytes.data(), put_utf8(point, bytes.data())});
}

}  // namespace gpusort
