#pragma once

#include <map>
#include <memory>
#include <optional>

#include "format/csv/dialect.hpp"

namespace gpusort {

/// Detects from a sample how a column spells its numbers and dates. If the sample does not tell,
/// each value decides for itself, and a value that could be read in two ways is an error.
class Spellings {
 public:
  /// `spec` has the syntax and the tables, and needs no parts. `is_all` says that the sample has
  /// all rows. Then an ambiguity that does not affect the order is not an error.
  Spellings(const CsvDialect& dialect, const KeySpec& spec, std::optional<char> decimal_mark,
            bool is_all)
      : dialect_(dialect), spec_(spec), decimal_mark_(decimal_mark), is_all_(is_all) {}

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
    Votes marks;        ///< For a decimal point, or a comma.
    Votes orders;       ///< For the day first, or the month.
    Votes short_dates;  ///< For a day beside a month's name, or a year.
    u64 values = 0;     ///< The cells that cannot mean a missing value.
    u64 voids = 0;      ///< Those that do among numbers and dates only.
    u64 dates = 0;
    u64 stated_dates = 0;         ///< In the stated format.
    std::map<Unit, u64> numbers;  ///< By their unit.
  };

  void add(Evidence& evidence, ByteView cell) const;
  [[nodiscard]] const Evidence& of_all_columns();
  /// Settles whether the column has numbers or dates, and the numbers' unit.
  void settle_kind(CellField& field, const Evidence& own) const;
  [[nodiscard]] std::optional<Reading> vote(const Evidence& own, Votes Evidence::* question);
  [[nodiscard]] Reading decimal_mark_of(const CellField& field, const Evidence& own);
  [[nodiscard]] bool order_depends_on(Reading CellField::* choice, const CellField& field) const;

  const CsvDialect& dialect_;
  const KeySpec spec_;
  std::optional<char> decimal_mark_;
  bool is_all_;
  std::unique_ptr<Evidence> all_columns_;
};

}  // namespace gpusort
