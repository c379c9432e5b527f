// Text in CSV cells that a person would read as amounts, dates or addresses.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "keys/cells.hpp"

namespace gpusort {

/// If most of the trimmed `values` look so, returns words on that to follow the column's name.
[[nodiscard]] std::optional<std::string> remark_on_lookalikes(std::span<const CellCursor> values);

}  // namespace gpusort
