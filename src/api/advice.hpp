// Known traps in sorting lines.
#pragma once

#include <string>
#include <vector>

#include "format/schema.hpp"

namespace gpusort {

/// Returns a line for each trap that a sort of lines which start with `head` seems to fall into.
[[nodiscard]] std::vector<std::string> advise(const Schema& schema, Bytes head);

}  // namespace gpusort
