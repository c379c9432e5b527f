#pragma once

#include <map>
#include <vector>

#include "run/store/place.hpp"

namespace gpusort {

/// The parts of one file, or of some memory, that are no longer needed and not yet given back.
class UnusedRanges {
 public:
  void add(const Place& place);

  [[nodiscard]] u64 count() const { return ends_.size(); }

  /// Removes and returns the whole `unit`s of all ranges. Later ranges may complete the rest.
  [[nodiscard]] std::vector<Place> take(u64 unit);

 private:
  std::map<u64, u64> ends_;  // By the ranges' starts.
};

}  // namespace gpusort
