#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace gpusort::cli {

/// Reads the arguments after the program's name. Throws Error for a bad one.
[[nodiscard]] Command parse_command(std::span<const std::string> arguments);

}  // namespace gpusort::cli
