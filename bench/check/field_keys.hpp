#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gpusort::bench {

struct FieldKey {
  std::size_t field;  ///< From 1.
  bool numeric;
  bool reversed;
};

/// Reads a list such as "1,2n,3r,4nr". Throws std::invalid_argument if it is not one.
[[nodiscard]] std::vector<FieldKey> parse_field_keys(const std::string& list);

}  // namespace gpusort::bench
