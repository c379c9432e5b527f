// The values of a record's keys as text, for `Format::key_values`. Records whose keys differ have
// different texts, unless they differ only in their kind, as 2 and "2" do.
#pragma once

#include <string>
#include <vector>

#include "format/schema.hpp"

namespace gpusort {

/// Numbers are decimal, and bytes lose the NULs at their end.
[[nodiscard]] std::vector<std::string> binary_key_values(const Schema& schema, u32 parts,
                                                         ByteView record);
[[nodiscard]] std::vector<std::string> line_key_values(const Schema& schema, u32 parts,
                                                       ByteView line);
/// Cells lose their quoting.
[[nodiscard]] std::vector<std::string> cell_key_values(const Schema& schema, u32 parts,
                                                       ByteView row);

/// Strings lose their quotes and escapes. A missing value is "null".
[[nodiscard]] std::vector<std::string> json_key_values(const Schema& schema, u32 parts,
                                                       ByteView line);

}  // namespace gpusort
