#pragma once

#include "format/format.hpp"

namespace gpusort {

/// Rows of CSV or TSV, whose dialect and columns come from the first rows.
extern const Format kCsvFormat;

}  // namespace gpusort
