#pragma once

#include <memory>
#include <optional>

#include "format/csv/dialect.hpp"

namespace gpusort {

/// Detects from a sample how a column spells its numbers and dates. If the sample does not tell,
/// each value decides for itself, and a value that could be read in two ways is an error.
class Spellings {
 public:
  /// `is_all` says that the sample has all rows. Then an ambiguity that does not affect the order
  /// is not an error.
  Spellings(const CsvDialect& dialect, std::optional<char> decimal_mark, bool is_all)
      : dialect_(dialect), decimal_mark_(decimal_mark), is_all_(is_all) {}

  [[nodiscard]] CellField settle(u32 column, Column::Type type);

 private:
  /// How many values fit only the first of two spellings, and how many only the second.
  struct Votes {
    u64 first = 0;
    u64 second = 0;

    void add(bool fits_first, bool fits_second);
    [[nodiscard]] std::optional<Reading> winner() const;
  };

  struct Evidence {
    Votes marks;   ///< For a decimal point, or a comma.
    Votes orders;  ///< For the day first, or the month.
    u64 values = 0;
    u64 dates = 0;

    void add(ByteView cell);
  };

  [[nodiscard]] const Evidence& of_all_columns();
  [[nodiscard]] bool order_depends_on(Reading CellField::* choice, const CellField& field) const;

  const CsvDialect& dialect_;
  std::optional<char> decimal_mark_;
  bool is_all_;
  std::unique_ptr<Evidence> all_columns_;
};

}  // namespace gpusort
