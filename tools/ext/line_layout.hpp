#pragma once

#include "command.hpp"

namespace gpusort::cli {

/// Whether any flag of `command` only makes sense for lines.
[[nodiscard]] bool is_for_lines(const Command& command);

/// Applies the flags for lines, except -z, by GNU sort's rules for what a key inherits. Under -r,
/// the caller must reverse the whole layout.
[[nodiscard]] Layout with_line_flags(Layout layout, const Command& command);

/// The keys of -k, with the global flags that they inherit, or the one key that those flags imply.
[[nodiscard]] std::vector<LineKey> line_keys(const Command& command);

}  // namespace gpusort::cli
