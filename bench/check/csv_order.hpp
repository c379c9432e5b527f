// The order of comma-separated rows.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "check/field_keys.hpp"

namespace gpusort::bench {

/// Returns a cell without the quotes around it. Those within stay doubled, which changes no order.
[[nodiscard]] std::string_view cell_of(std::string_view row, std::size_t field);

/// Compares two rows, without their newlines, by the unquoted cells that `keys` name: as bytes, or
/// by the exact value of decimals such as "-12.50". Empty and missing cells come last.
/// Throws std::runtime_error if it must compare a numeric key's cell that is no such decimal.
[[nodiscard]] bool csv_less(std::string_view left, std::string_view right,
                            std::span<const FieldKey> keys);

}  // namespace gpusort::bench
