#pragma once

#include "command.hpp"

namespace gpusort::cli {

/// Does what `command` asks, and returns the exit status. Throws Error if that fails.
[[nodiscard]] int run(Command command);

}  // namespace gpusort::cli
