#pragma once

#include "gpusort/setting.hpp"

namespace gpusort::cli {

/// Spells a setting in a message of the library as the flag that sets it.
[[nodiscard]] std::string spell_as_flag(Setting setting, std::string_view value);

}  // namespace gpusort::cli
