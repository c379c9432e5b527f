#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpusort/export.h"

namespace gpusort {

/// A key of a line: the text between two positions, and how it orders. The meanings are those of
/// `LC_ALL=C sort -k`. By default it is the whole line, in byte order.
struct GPUSORT_API LineKey {
  enum class Order {
    kText,
    kNumeric,         ///< -n: decimal numbers of any length, without exponents.
    kGeneralNumeric,  ///< -g: what `strtold` reads. The only order that a GPU leaves to the host.
    kHumanNumeric,    ///< -h: by sign, then suffix (K, M, G and so on), then value.
    kMonth,           ///< -M: unknown, then JAN to DEC.
    kVersion,         ///< -V: numbers within text by value.
    kRandom,          ///< -R: shuffled, with equal keys together.
  };

  /// Which bytes are compared, under `kText`, `kVersion` and `kRandom`.
  enum class Keep {
    kAll,
    kDictionary,  ///< -d: blanks, ASCII letters and digits.
    kPrintable,   ///< -i: printable ASCII.
  };

  struct Position {
    std::uint64_t field = 1;  ///< From 1.
    /// From 1. 0 means the field's first character in `start`, and its last in `end`.
    std::uint64_t character = 0;
    bool skip_blanks = false;  ///< Skip the field's leading blanks before counting.
  };

  Position start = {};
  std::optional<Position> end = {};  ///< The key's last character. Default: the line's.
  Order order = Order::kText;
  Keep keep = Keep::kAll;
  bool fold_case = false;
  bool descending = false;

  static constexpr std::string_view kLetters = "bdfghiMnRrV";

  /// Reads "F[.C][OPTS][,F[.C][OPTS]]" with OPTS from `kLetters`, such as "2,2nr".
  /// Throws Error otherwise.
  static LineKey parse(std::string_view text);
  /// The text that `parse` reads.
  [[nodiscard]] std::string to_string() const;
};

}  // namespace gpusort
