#pragma once

#include <string_view>

#include "base/types.hpp"

namespace gpusort {

/// XXH3, 64 bits.
[[nodiscard]] u64 checksum(Bytes bytes);

/// The 192 bytes that key XXH3.
[[nodiscard]] Bytes checksum_secret();

/// Throws the error for a temporary file that does not hold what was written to it.
[[noreturn]] void throw_damaged(std::string_view file_name, u64 offset);

}  // namespace gpusort
