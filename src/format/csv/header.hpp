// Which row of a CSV file is its header. The first of these rules that fits decides:
//
// 1. The user says which.
// 2. Names are asked for, or known from another file: the first row that has them, if each row
//    above it may be a title.
// 3. Lines were taken off for their prefix, and the last of them has the names asked for, or the
//    first row has values where the rows below have: none, and that line gives the names.
// 4. The first row is as full as most: that row.
// 5. The first such row is plainly a header, as a blank line stands above it or it has words over
//    a column of values: that row.
// 6. That row is plainly data, and the first row is more than half full: the first row.
// 7. It is in doubt.
#pragma once

#include "format/csv/dialect.hpp"

namespace gpusort {

/// Fills in what `dialect` says about the header, from its sample.
void find_header(CsvDialect& dialect, const CsvRequest& request);

/// Whether some of `columns` are names, not places, and `names` has all of those.
[[nodiscard]] bool has_the_names(const std::vector<std::string>& names,
                                 const std::vector<Column>& columns);

}  // namespace gpusort
