// Reading the values of flags. Each function throws Error for a bad one.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gpusort/cluster.hpp"

namespace gpusort::cli {

/// A whole number that is at least `least`.
[[nodiscard]] std::uint64_t parse_count(std::string_view text, std::uint64_t least = 0);

/// A size as GNU sort's -S reads it: a bare number is KiB, and "50%" is of the machine's memory.
[[nodiscard]] std::uint64_t parse_memory(std::string_view text);

/// A comma-separated list of GPU numbers.
[[nodiscard]] std::vector<int> parse_devices(std::string_view text);

/// A task's index and count, such as "0/8".
[[nodiscard]] ClusterSort::Part parse_part(std::string_view text);

/// One byte, or "\0" for NUL.
[[nodiscard]] char parse_separator(std::string_view text);

/// Returns '\0' for "none".
[[nodiscard]] char parse_byte_or_none(std::string_view text);

}  // namespace gpusort::cli
