#pragma once

#include "command.hpp"

namespace gpusort::cli {

/// Whether any flag of `command` only makes sense for lines.
[[nodiscard]] bool is_for_lines(const Command& command);

/// Adds what those flags say but for -z, by GNU sort's rules for what a key inherits. It expects
/// the caller to reverse all of it under -r.
[[nodiscard]] Layout with_line_flags(Layout layout, const Command& command);

}  // namespace gpusort::cli
