// What the program says about itself, all made from the table of flags.
#pragma once

#include <string>

namespace gpusort::cli {

[[nodiscard]] std::string short_help_text();
[[nodiscard]] std::string help_text();
/// In roff, for section 1.
[[nodiscard]] std::string manual_page();
[[nodiscard]] std::string bash_completion();
[[nodiscard]] std::string zsh_completion();

}  // namespace gpusort::cli
