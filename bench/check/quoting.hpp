// Where CSV rows end. Each quote opens or closes a quoted stretch, so a doubled one does neither.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpusort::bench {

[[nodiscard]] inline bool has_odd_quotes(std::string_view text) {
  std::uint8_t odd = 0;  // A byte, so that the loop is vectorised widely.
  for (const char byte : text) odd ^= static_cast<std::uint8_t>(byte == '"');
  return odd != 0;
}

/// Returns where the first newline outside quotes is, or npos.
[[nodiscard]] inline std::size_t first_row_end(std::string_view text, bool starts_quoted) {
  bool quoted = starts_quoted;
  for (std::size_t begin = 0;;) {
    const std::size_t end = text.find('\n', begin);
    if (end == std::string_view::npos) return end;
    quoted ^= has_odd_quotes(text.substr(begin, end - begin));
    if (!quoted) return end;
    begin = end + 1;
  }
}

/// Returns where the last newline outside quotes is, or npos.
[[nodiscard]] inline std::size_t last_row_end(std::string_view text, bool ends_quoted) {
  for (bool quoted = ends_quoted;;) {
    const std::size_t end = text.rfind('\n');
    if (end == std::string_view::npos) return end;
    quoted ^= has_odd_quotes(text.substr(end));
    if (!quoted) return end;
    text = text.substr(0, end);
  }
}

}  // namespace gpusort::bench
