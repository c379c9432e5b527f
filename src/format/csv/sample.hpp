#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/schema.hpp"
#include "keys/cells.hpp"

namespace gpusort {

/// How much of a CSV file settles its dialect.
inline constexpr u64 kCsvSampleBytes = kMiB;

/// For a message: escaped, in single quotes, and cut short if it is long.
[[nodiscard]] std::string shown(CellCursor value);

/// A row of a sample, without its terminator.
struct SampleRow {
  ByteView content;
  u32 number = 0;  ///< From 1, with blank rows counted.
  u32 cells = 0;
  u32 width = 0;   ///< The number of cells up to the last non-empty one.
  u32 filled = 0;  ///< The number of non-empty cells.
};

/// The whole rows at the start of a file, as one dialect sees them. Blank ones are left out.
class CsvSample {
 public:
  /// Copies `text`. `is_whole` says that it reaches the end of the file.
  CsvSample(Bytes text, bool is_whole, const RecordFormat& format);
  CsvSample(CsvSample&&) = default;
  CsvSample& operator=(CsvSample&&) = default;

  [[nodiscard]] const RecordFormat& format() const { return format_; }
  [[nodiscard]] const std::vector<SampleRow>& rows() const { return rows_; }
  /// The number of rows, including blank ones.
  [[nodiscard]] u64 rows_seen() const { return rows_seen_; }
  /// Whether it has all rows of the file, and no quote is left open.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Whether no cell goes on after its closing quote, and no quote seems to be left open.
  [[nodiscard]] bool has_clean_quotes() const { return has_clean_quotes_; }
  /// How the first row ends.
  [[nodiscard]] std::string line_end() const;
  /// The most common width.
  [[nodiscard]] u32 usual_width() const { return usual_width_; }
  /// Calls `visit` with each whole row after the first `skipped`, also those that `rows` has no
  /// room for.
  void for_each_row(std::size_t skipped, const std::function<void(ByteView)>& visit) const;
  /// The values of all cells of `row`.
  [[nodiscard]] std::vector<std::string> values(const SampleRow& row) const;
  [[nodiscard]] u64 bytes_before(const SampleRow& row) const {
    return row.content.data - text_.data();
  }
  /// The bytes of `text` up to the end of `row`, with its terminator if it had one.
  [[nodiscard]] u64 bytes_through(const SampleRow& row) const;

 private:
  RecordFormat format_;
  u64 size_;
  u64 fed_bytes_;  // `size_`, plus an added terminator if the file ends here.
  std::vector<u8> text_;
  std::vector<SampleRow> rows_;
  u64 rows_seen_ = 0;
  bool is_complete_ = false;
  bool has_clean_quotes_ = true;
  u32 usual_width_ = 0;
};

}  // namespace gpusort
