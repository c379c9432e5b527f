// The way to a value within a line of JSON, in a form that both backends can follow.
#pragma once

#include <string_view>
#include <vector>

#include "keys/json_string.hpp"

namespace gpusort {

/// A view of the steps that `append_json_path` writes. Each is a word: kEnd; kIndex plus an index
/// into an array; or the size of a member's name, whose bytes follow in whole words.
struct JsonPath {
  static constexpr u32 kEnd = ~u32{0};
  static constexpr u32 kIndex = u32{1} << 31;

  const u32* step = nullptr;

  [[nodiscard]] GPUSORT_HD bool at_end() const { return *step == kEnd; }
  [[nodiscard]] GPUSORT_HD bool at_index() const { return *step >= kIndex; }
  GPUSORT_HD void advance() { step += 1 + (at_index() ? 0 : (*step + 3) / 4); }

  [[nodiscard]] GPUSORT_HD bool is_index(u32 index) const { return *step == kIndex + index; }

  /// Whether the step names the member whose name is spelled as `text`, between its quotes.
  [[nodiscard]] GPUSORT_HD bool is_name(ByteView text, bool has_escapes) const {
    if (at_index() || (has_escapes ? text.size < *step : text.size != *step)) return false;
    const auto* name = reinterpret_cast<const u8*>(step + 1);
    u32 at = 0;
    if (!has_escapes) {
      while (at < text.size && text[at] == name[at]) ++at;
      return at == text.size;
    }
    JsonString rest(text);
    for (; at < *step && rest.at(name[at]); ++at) rest.advance();
    return at == *step && rest.at_end();
  }
};

/// Parses a path such as `user.tags[0]` or `["a.b"]`, and adds its steps to `table`. A dot alone is
/// the whole line. Throws if `text` is no path.
void append_json_path(std::vector<u32>& table, std::string_view text);

}  // namespace gpusort
