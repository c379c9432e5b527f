// How many runs merge at once, and in what windows. These are pure functions.
#pragma once

#include "plan/plan.hpp"

namespace gpusort {

/// What planning needs to know of some runs.
struct RunTotals {
  u64 runs = 0;
  Volume total;
  Volume edges;    ///< The sum of each run's largest block that may reach past a cut.
  Volume largest;  ///< The largest block of all.
  Volume lone;     ///< The most that blocks of one record add to the edges at any cut.
};

/// Whether windows have room for the edges of such runs, and enough beside them.
[[nodiscard]] bool has_room_for_edges(const Plan& plan, const RunTotals& totals);
/// Whether such runs merge in one pass. Two always do.
[[nodiscard]] bool can_merge(const Plan& plan, const RunTotals& totals);

struct MergePlan {
  Volume window;  ///< Holds the edges, the lone records, and one more block.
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
