// What to tell a user about a row of CSV that cannot be sorted. `place` is from `row_place`.
#pragma once

#include <string>

#include "format/schema.hpp"
#include "keys/row_fault.hpp"

namespace gpusort {

[[noreturn]] void throw_unclosed_quote(const std::string& place);
[[noreturn]] void throw_row_fault(RowFault fault, const std::string& place);

/// Says what is wrong with the trimmed value `text` of `field`, in words that follow the value.
[[nodiscard]] std::string describe_fault(CellFault fault, ByteView text, const CellField& field);

/// For a row whose key has a bad value. It names the first such value and its column, or the
/// RowFault.
[[noreturn]] void throw_bad_cell(const Schema& schema, ByteView row, const std::string& place);

}  // namespace gpusort
