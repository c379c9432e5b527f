// What to tell a user about keys of CSV that can be sorted, but perhaps not as they expect.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/csv/dialect.hpp"

namespace gpusort {

/// Returns notes on the sample's keys, without the file's name. Where all of a key's cells are of
/// one kind, it sets that as the usual kind, so that the sort finds any later one that is not.
[[nodiscard]] std::vector<std::string> review_keys(const CsvDialect& dialect, Schema& schema);

/// A note for a row that is wider than the header. A bare delimiter, as in $1,850,000, shifts the
/// cells after it.
[[nodiscard]] std::optional<std::string> remark_on_widths(const CsvDialect& dialect);

/// For a trimmed number that fits only the decimal mark which its column does not usually have.
[[nodiscard]] std::optional<std::string> remark_on_other_mark(const CellCursor& value,
                                                              const CellField& field);

/// For a row whose key has an odd value. `place` is from `row_place`.
[[nodiscard]] std::string describe_odd_cell(const Schema& schema, ByteView row,
                                            const std::string& place);

/// Such as "numbers" or "dates".
[[nodiscard]] const char* name_of(CellKind kind);

}  // namespace gpusort
