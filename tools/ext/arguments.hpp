#pragma once

#include <span>
#include <string>
#include <vector>

namespace gpusort::cli {

/// Stands before each value that Boost sees, since it takes an empty one for a missing one.
inline constexpr char kValueMark = ':';

/// Rewrites arguments as `--name` and `--name=value` in full, then `--` and the files. Boost would
/// otherwise misread what GNU sort allows, such as `-cu`, `-o -r`, `--check FILE` and `+1 -2`.
/// Throws Error for an unknown flag.
[[nodiscard]] std::vector<std::string> normalise(std::span<const std::string> arguments);

}  // namespace gpusort::cli
