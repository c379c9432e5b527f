// The part of an input that stays on top of the output.
#pragma once

#include <string>
#include <vector>

#include "io/input.hpp"

namespace gpusort {

/// A header is `bytes`, then `lines`, then all further lines that start with one of `prefixes`.
struct HeaderRule {
  u64 bytes = 0;
  u64 lines = 0;
  std::vector<std::string> prefixes;
  char terminator = '\n';
};

struct Header {
  std::vector<u8> bytes;  ///< Its last line has a terminator, even if the input's had none.
  u64 lines = 0;
};

/// Returns the part of `line_end` that is still missing from a line whose last byte is `last`.
[[nodiscard]] inline std::string_view missing_line_end(u8 last, std::string_view line_end) {
  return line_end.substr(line_end.find(static_cast<char>(last)) + 1);
}

/// Throws if a header of `bytes` takes more than its share of `host_budget`.
void require_header_room(const Input& input, u64 bytes, u64 host_budget);

/// Takes the header off the front of `input`. Throws if the input ends within `rule.bytes`, or if
/// the header takes more than its share of `host_budget`.
[[nodiscard]] Header take_header(Input& input, const HeaderRule& rule, u64 host_budget);

}  // namespace gpusort
