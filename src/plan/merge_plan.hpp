// How many runs merge at once, and in what windows. These are pure functions.
#pragma once

#include "plan/plan.hpp"

namespace gpusort {

/// What planning needs to know of some runs.
struct RunTotals {
  u64 runs = 0;
  Volume total;
  Volume edges;    ///< The sum of each run's largest block.
  Volume largest;  ///< The largest block of all.

  void add(const Volume& run_total, const Volume& largest_block) {
    ++runs;
    total += run_total;
    edges += largest_block;
    largest = largest.max(largest_block);
  }
};

/// Whether `runs` runs whose largest blocks add up to `edges` merge in one pass. Two always do.
[[nodiscard]] bool can_merge(const Plan& plan, u64 runs, const Volume& edges);

struct MergePlan {
  Volume window;  ///< Holds a block of each run, and one more.
  u64 max_blocks = 0;
  Areas areas;
};

/// Plans a merge that `can_merge` allows. Throws if the budget cannot hold the longest keys.
[[nodiscard]] MergePlan plan_merge(const Plan& plan, const RunTotals& totals);

struct MergeForecast {
  u64 runs = 0;
  u64 passes = 0;
  u64 window_bytes = 0;
};

/// Predicts the merge of `input_bytes` of records like `sample`.
[[nodiscard]] MergeForecast forecast_merge(const Plan& plan, const Volume& sample, u64 input_bytes);
/// Predicts the merge of the same input when it is already in `runs` runs.
[[nodiscard]] MergeForecast forecast_merge(const Plan& plan, const Volume& sample, u64 input_bytes,
                                           u64 runs);

}  // namespace gpusort
