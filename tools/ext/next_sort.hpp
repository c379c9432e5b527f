// Under the name sort, a locale's order is left to GNU sort. No key of bytes can give it, since
// glibc's strxfrm disagrees with its strcoll.
#pragma once

#include "command.hpp"

namespace gpusort::cli {

/// Whether the environment's locale could make GNU sort's result differ from ours.
[[nodiscard]] bool depends_on_locale(const Command& command);

/// Replaces this process by the next sort on PATH. Throws Error if there is none that takes
/// `command`.
[[noreturn]] void run_next_sort(const Command& command, char** argv);

}  // namespace gpusort::cli
