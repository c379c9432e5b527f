#pragma once

#include <string>
#include <string_view>

#include "gpusort/export.h"

namespace gpusort {

/// A key of a CSV row, of a line of JSON or of a NumPy array.
///
/// In CSV, missing values come last in both directions: empty cells, those named by `Layout::null`,
/// and such as NA and null unless the column has a type of text. Any other value that is not of a
/// stated type is an error.
struct GPUSORT_API Column {
  enum class Type {
    kAuto,     ///< Numbers by value, then text. A column of dates orders as `kDate`.
    kText,     ///< The bytes of the unquoted value.
    kNoCase,   ///< As `kText`, with ASCII case folded.
    kNatural,  ///< As `kText`, with numbers by value, so that f9 comes before f10.
    kNumber,   ///< Exact at any length.
    kDate,     ///< With an optional time and offset.
    kDateDmy,  ///< As `kDate`, where 03/02/2024 is in February.
    kDateMdy,  ///< As `kDate`, where 03/02/2024 is in March.
    kIp,       ///< IPv4 addresses by value, then IPv6.
    kListed,   ///< As in `Layout::list`. Other values follow in byte order.
  };

  /// A header's or a field's name, or a number: from 1 in CSV, and as NumPy counts in an array.
  /// In JSON Lines it is a path.
  std::string name = {};
  Type type = Type::kAuto;
  bool descending = false;
  bool nulls_first = false;
  bool ascending = false;  ///< Whether ":asc" was spelled out, which may be part of a name.

  /// Reads "COLUMN[:TYPE][:asc|:desc][:nulls-first]", such as "price:number:desc". A suffix that is
  /// none of these is part of the name.
  static Column parse(std::string_view text);
  /// The text that `parse` reads.
  [[nodiscard]] std::string to_string() const;
};

}  // namespace gpusort
