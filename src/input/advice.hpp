// Known traps in sorting lines.
#pragma once

#include <string>
#include <vector>

#include "format/schema.hpp"

namespace gpusort {

/// Whether a file's name ends in .csv, perhaps before the suffix of a compression.
[[nodiscard]] bool is_named_csv(std::string name);
/// Whether `head`, read as CSV with any usual delimiter, has a cell with a newline.
[[nodiscard]] bool has_quoted_newline(Bytes head);

/// Returns a line of advice for each likely mistake in sorting the lines that start with `head`.
[[nodiscard]] std::vector<std::string> advise(const Schema& schema, Bytes head);

}  // namespace gpusort
