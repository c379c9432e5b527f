// From the columns that a user names to the parts of a key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/csv/dialect.hpp"
#include "format/request.hpp"

namespace gpusort {

/// Whether `column` is one of `names`, exactly or but for case and surrounding spaces.
[[nodiscard]] bool has_name(const std::vector<std::string>& names, const Column& column);

/// The column's name as a whole number, if it is one.
[[nodiscard]] std::optional<u64> column_number(const Column& column);

/// Returns the schema that sorts by the request's columns, with what the sample says about their
/// numbers and dates. `is_all` says that no other rows exist. Throws Error, without the file's
/// name, for a column that is not there.
[[nodiscard]] Schema compile_columns(const CsvDialect& dialect, const FormatRequest& request,
                                     bool is_all);

/// Throws unless the schema has both a list and a key that uses it, or neither.
void check_list(const Schema& schema);

}  // namespace gpusort
