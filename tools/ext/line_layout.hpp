#pragma once

#include "command.hpp"

namespace gpusort::cli {

/// Whether any flag of `command` only makes sense for lines.
[[nodiscard]] bool is_for_lines(const Command& command);

/// The layout that those flags describe, by GNU sort's rules for what a key inherits. It expects
/// the caller to reverse all of it under -r.
[[nodiscard]] Layout line_layout(const Command& command);

}  // namespace gpusort::cli
