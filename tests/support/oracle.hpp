// The order of fixed-size records, by plain comparisons that share no code with the encoders.
#pragma once

#include <string>
#include <vector>

#include "gpusort/gpusort.hpp"

namespace gpusort::test {

struct FixedOrder {
  std::uint64_t record_size = 0;
  std::vector<Key> keys;  ///< None means the whole record.
  bool reverse = false;
  bool unique = false;

  [[nodiscard]] Layout layout() const;
  [[nodiscard]] std::string describe() const;
  /// By `std::stable_sort`.
  [[nodiscard]] std::string sorted(const std::string& records) const;
};

}  // namespace gpusort::test
