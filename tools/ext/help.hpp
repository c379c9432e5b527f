#pragma once

#include <string>

namespace gpusort::cli {

[[nodiscard]] std::string help_text();

}  // namespace gpusort::cli
