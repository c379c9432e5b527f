#include "int96.hpp"

#include <parquet/column_reader.h>

#include <array>
#include <span>

namespace gpusort::module_abi {
namespace {

bool fits_unit(const parquet::Int96& time, arrow::TimeUnit::type unit) {
  const __int128_t days = __int128_t{time.value[2]} - parquet::kJulianToUnixEpochDays;
  const std::uint64_t within_day = std::uint64_t{time.value[1]} << 32 | time.value[0];
  const __int128_t nanoseconds = days * parquet::kNanosecondsPerDay + within_day;
  const int scale = unit == arrow::TimeUnit::NANO ? 1 : 1000;
  const __int128_t count = nanoseconds / scale;
  return nanoseconds % scale == 0 && count == static_cast<std::int64_t>(count);
}

/// Returns a column of the first row group with a value that `unit` would change, or null.
const parquet::ColumnDescriptor* find_misfit(parquet::ParquetFileReader& file,
                                             arrow::TimeUnit::type unit) {
  constexpr std::int64_t kStep = 1024;
  const auto footer = file.metadata();
  for (int leaf = 0; footer->num_row_groups() > 0 && leaf < footer->num_columns(); ++leaf) {
    const parquet::ColumnDescriptor* column = footer->schema()->Column(leaf);
    if (column->physical_type() != parquet::Type::INT96) continue;
    const auto reader =
        std::static_pointer_cast<parquet::Int96Reader>(file.RowGroup(0)->Column(leaf));
    std::array<parquet::Int96, kStep> times;
    std::array<std::array<std::int16_t, kStep>, 2> levels;
    for (std::int64_t count = 0;
         reader->ReadBatch(kStep, levels[0].data(), levels[1].data(), times.data(), &count) > 0;) {
      for (const parquet::Int96& time : std::span(times).first(count)) {
        if (!fits_unit(time, unit)) return column;
      }
    }
  }
  return nullptr;
}

}  // namespace

std::optional<arrow::TimeUnit::type> choose_int96_unit(parquet::ParquetFileReader& file) {
  const parquet::SchemaDescriptor& schema = *file.metadata()->schema();
  for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
    if (schema.Column(leaf)->physical_type() != parquet::Type::INT96) continue;
    return find_misfit(file, arrow::TimeUnit::MICRO) != nullptr ? arrow::TimeUnit::NANO
                                                                : arrow::TimeUnit::MICRO;
  }
  return std::nullopt;
}

void require_int96_unit(parquet::ParquetFileReader& file, arrow::TimeUnit::type unit) {
  const parquet::ColumnDescriptor* column = find_misfit(file, unit);
  if (column == nullptr) return;
  throw std::invalid_argument("the INT96 timestamps of '" + column->path()->ToDotString() + "' " +
                              (unit == arrow::TimeUnit::NANO
                                   ? "leave the years 1678 to 2261, while others have nanoseconds"
                                   : "have nanoseconds, which those of the first row group lack") +
                              ", and would be changed; write them as 64-bit timestamps first");
}

}  // namespace gpusort::module_abi
