#pragma once

#include "base/types.hpp"

namespace gpusort {

/// Two sorted ranges that lie side by side: [begin, middle) and [middle, end).
struct MergeRanges {
  u32 begin;
  u32 middle;
  u32 end;
};

/// The ranges that merge into the `pair`-th one at a level of a merge tree, where each spans
/// `width` of the `runs` runs. `starts` has the start of each run, then the end of the last.
GPUSORT_HD inline MergeRanges ranges_at_level(const u32* starts, u32 runs, u32 width, u32 pair) {
  const u32 first = 2 * width * pair;
  return {starts[first], starts[min_of(first + width, runs)],
          starts[min_of(first + 2 * width, runs)]};
}

/// Produces the places [from, to) of the merge of `ranges`, by `emit(place, source)`.
/// `before(i, j)` orders two sources, of which no two are equal. A binary search along the merge
/// path finds where to start, so any number of threads can share one merge.
template <class Before, class Emit>
GPUSORT_HD void merge_part(const MergeRanges& ranges, u32 from, u32 to, const Before& before,
                           const Emit& emit) {
  const u32 done = from - ranges.begin;
  const u32 right_size = ranges.end - ranges.middle;
  const u32 from_left = partition_point(
      done > right_size ? done - right_size : 0, min_of(done, ranges.middle - ranges.begin),
      [&](u32 taken) { return before(ranges.begin + taken, ranges.middle + done - taken - 1); });
  u32 left = ranges.begin + from_left;
  u32 right = ranges.middle + done - from_left;
  u32 place = from;
  for (; place < to && left < ranges.middle && right < ranges.end; ++place) {
    const u32 take_right = before(right, left) ? 1 : 0;
    emit(place, take_right != 0 ? right : left);
    right += take_right;
    left += 1 - take_right;
  }
  for (u32 source = left < ranges.middle ? left : right; place < to; ++place) emit(place, source++);
}

}  // namespace gpusort
