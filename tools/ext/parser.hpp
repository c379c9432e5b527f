#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace gpusort::cli {

/// Reads the arguments after the program's name. Throws Error for a bad one.
[[nodiscard]] Command parse_command(std::span<const std::string> arguments);

/// Reads the list of --files0-from, or else names standard input if no file is given.
void settle_inputs(Command& command);

}  // namespace gpusort::cli
