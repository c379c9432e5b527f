#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.hpp"

namespace gpusort {

/// The Python values that the header of an .npy file is made of.
struct PythonLiteral {
  enum class Kind { kText, kNumber, kTrue, kFalse, kSequence, kDictionary };

  Kind kind = Kind::kFalse;
  std::string text;  ///< In UTF-8.
  u64 number = 0;
  std::vector<PythonLiteral> items;  ///< Of a dictionary, each key and then its value.
  std::size_t begin = 0;             ///< Where it stands in the source.
  std::size_t end = 0;

  /// The value of a dictionary's `key`, or null.
  [[nodiscard]] const PythonLiteral* find(std::string_view key) const;
};

/// Returns nothing unless `source` is one such value. It is Latin-1 unless `is_utf8`.
[[nodiscard]] std::optional<PythonLiteral> parse_python_literal(std::string_view source,
                                                                bool is_utf8);

}  // namespace gpusort
