#pragma once

#include <optional>
#include <string>

#include "format/csv/dialect.hpp"

namespace gpusort {

/// The strings that a path leads to in the first lines, as a column of CSV.
class PathSample {
 public:
  /// `kReadSlack` bytes must follow the whole `lines`. `is_all` says that there are no others.
  PathSample(const KeySpec& spec, const KeyPart& part, Bytes lines, bool is_all);

  /// How a column of that type would read the strings.
  [[nodiscard]] CellField settle(Column::Type type, std::optional<char> decimal_mark) const;
  /// For a path without a type, whose strings are sorted as text. If they look like values with
  /// another order, it returns words on that to follow the path's name.
  [[nodiscard]] std::optional<std::string> remark() const;

 private:
  [[nodiscard]] CsvDialect collect(const KeySpec& spec, const KeyPart& part, Bytes lines);

  bool has_numbers_ = false;
  const CsvDialect column_;
  KeySpec spec_;
  const bool is_all_;
};

}  // namespace gpusort
