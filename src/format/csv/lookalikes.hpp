// Text in CSV cells that a person would read as amounts, dates or addresses.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "keys/cells.hpp"

namespace gpusort {

/// Whether it is a number with any unit and either decimal mark.
[[nodiscard]] bool is_amount(ByteView text);

/// If most of the trimmed `values` look so, returns words on that to follow the column's name.
[[nodiscard]] std::optional<std::string> remark_on_lookalikes(std::span<const CellCursor> values);

}  // namespace gpusort
