// Cutting the merged order of some runs into even slices, from their indexes alone. Whoever has the
// same runs finds the same cuts.
#pragma once

#include <span>
#include <vector>

#include "run/summary.hpp"

namespace gpusort {

/// The records between two far-apart cuts, and the blocks that may hold them.
struct Slice {
  /// The block of `runs[run]` that starts at a cut, as a run of its own. It gives the cut to a
  /// merge that does not include `runs[run]`.
  struct Guide {
    std::size_t run = 0;
    Run block;
  };

  /// How many of all blocks start before each cut.
  u64 begin = 0;
  u64 end = 0;
  std::vector<Run> runs;  ///< An excerpt of each run that has blocks in the slice, in run order.
  /// One for each cut, except at the very start and end of the records.
  std::vector<Guide> guides;

  /// Returns `count` of the runs from `first` on, with the guides that they need.
  [[nodiscard]] std::vector<Run> group(std::size_t first, std::size_t count) const;
};

/// Returns slice `index` of `count`. Its bytes differ from the mean by one block of each run at
/// most, and one more, whatever the keys. See KeyView for `descending`.
[[nodiscard]] Slice find_slice(std::span<const SharedRun> runs, u64 index, u64 count,
                               bool descending);

}  // namespace gpusort
