#pragma once

#include <span>
#include <string>
#include <vector>

namespace gpusort::cli {

/// A prefix for each value passed to Boost, which would take an empty value for a missing one.
inline constexpr char kValueMark = ':';

struct Arguments {
  std::vector<std::string> flags;
  std::vector<std::string> files;  ///< Kept from Boost, which would copy each several times.
};

/// Rewrites flags as `--name` and `--name=value` in full, and sets the files apart. Boost would
/// otherwise misread what GNU sort allows, such as `-cu`, `-o -r`, `--check FILE` and `+1 -2`.
/// Throws Error for an unknown flag.
[[nodiscard]] Arguments normalise(std::span<const std::string> arguments);

}  // namespace gpusort::cli
