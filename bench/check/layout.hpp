// Where records begin and end, and which order they should be in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace gpusort::bench {

class LatestRows;

/// What is kept of a stretch of records: enough to judge it, and to join it to its neighbours.
struct Summary {
  std::uint64_t records = 0;
  std::uint64_t hash = 0;  ///< The sum of the records' hashes, so their order does not matter.
  std::uint64_t order_hash = 0;  ///< The sum of each record's hash times its number, from 0.
  std::optional<std::uint64_t> first_disorder;  ///< A record, from 0, below the one before it.
  std::string first;
  std::string last;
  std::optional<std::string> header;  ///< The first row of a CSV file, which is not a record.
};

/// Any thread may use a layout.
class Layout {
 public:
  virtual ~Layout() = default;

  /// The bytes in each record, or 0 for lines.
  [[nodiscard]] virtual std::size_t record_size() const = 0;

  /// Whether the first line is a header, and a newline between quotes ends no record.
  [[nodiscard]] virtual bool is_csv() const = 0;

  [[nodiscard]] virtual bool less(std::string_view left, std::string_view right) const = 0;

  /// `records` holds only whole records; each line has its newline.
  [[nodiscard]] virtual Summary summarise(std::string_view records) const = 0;
};

/// Lines, ordered by their bytes without the newline.
[[nodiscard]] std::unique_ptr<Layout> lines_layout();

/// Distinct lines in that order, each with a count in front. The summary is that of all the lines
/// that they stand for.
[[nodiscard]] std::unique_ptr<Layout> counted_lines_layout();

/// Lines ordered by `keys` such as "1,2n": tab-separated fields, as bytes or as whole numbers
/// without sign or leading zeros.
[[nodiscard]] std::unique_ptr<Layout> fields_layout(const std::string& keys, bool ties_by_bytes);

/// CSV rows under a header, ordered by `keys` such as "2,3n" as `csv_less` orders them.
/// Each row that it summarises is also added to `latest`, unless that is null.
[[nodiscard]] std::unique_ptr<Layout> csv_layout(const std::string& keys, LatestRows* latest);

/// Records ordered by `key_size` bytes from `key_offset`, which must lie within a record.
[[nodiscard]] std::unique_ptr<Layout> records_layout(std::size_t record_size,
                                                     std::size_t key_offset, std::size_t key_size);

/// An array of a type such as "u64" or "f32be". NaNs are equal, and above all numbers.
/// Throws std::invalid_argument if there is no such type.
[[nodiscard]] std::unique_ptr<Layout> array_layout(std::string_view type);

}  // namespace gpusort::bench
