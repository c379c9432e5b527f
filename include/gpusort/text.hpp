// The spellings that the library's messages use, for programs that add their own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpusort/export.h"

namespace gpusort {

/// Returns `text` fit for one line on a terminal: control characters, backslashes and invalid
/// UTF-8 become escapes such as `\n` and `\x1b`.
[[nodiscard]] GPUSORT_API std::string printable(std::string_view text);

/// Returns `text` as a JSON string, with its quotes. Invalid UTF-8 becomes U+FFFD.
[[nodiscard]] GPUSORT_API std::string json_string(std::string_view text);

/// Returns a size for people to read, such as "512 B" or "1.5 GiB".
[[nodiscard]] GPUSORT_API std::string format_size(std::uint64_t bytes);

/// Reads a size such as "8b", "64K", "1.5g" or "2GiB" (powers of 1024), or "10GB" (powers of 1000).
/// A bare number counts in units of `bare_unit` bytes. Throws Error if `text` is not a size.
[[nodiscard]] GPUSORT_API std::uint64_t parse_size(std::string_view text,
                                                   std::uint64_t bare_unit = 1);

}  // namespace gpusort
