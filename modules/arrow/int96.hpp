// INT96 timestamps have nanoseconds and a range of millions of years. No 64-bit type has both.
#pragma once

#include <parquet/file_reader.h>

#include "objects.hpp"

namespace gpusort::module_abi {

/// The unit that suits the file's first row group, or nothing if it has no such column.
[[nodiscard]] std::optional<arrow::TimeUnit::type> choose_int96_unit(
    parquet::ParquetFileReader& file);

/// Throws if `unit` would change a timestamp of the file's first row group.
void require_int96_unit(parquet::ParquetFileReader& file, arrow::TimeUnit::type unit);

}  // namespace gpusort::module_abi
