// How a CSV file protects its cells: by standard quoting, by backslashes too, or not at all.
#pragma once

#include "format/csv/dialect.hpp"

namespace gpusort {

/// Samples `text` in `format`, with the quote and the escape that `request` states, or else that
/// fit. If none fit, it keeps the standard ones, and a sort refuses the rows that they would join.
[[nodiscard]] CsvSample sample_with_fitting_quotes(Bytes text, bool is_whole, RecordFormat format,
                                                   const CsvRequest& request);

}  // namespace gpusort
