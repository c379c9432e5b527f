// Amounts and dates that are read in one way, where their column hints at another.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "keys/cells.hpp"

namespace gpusort {

/// For the trimmed `values` of a key, returns words on that to follow the column's name.
[[nodiscard]] std::optional<std::string> remark_on_ambiguity(std::span<const CellCursor> values,
                                                             const CellField& field);

}  // namespace gpusort
