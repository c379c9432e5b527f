// How many runs merge at once.
#pragma once

#include <span>

#include "pipeline/session.hpp"
#include "plan/merge_plan.hpp"
#include "run/window.hpp"

namespace gpusort {

[[nodiscard]] MergeOrder merge_order(const Schema& schema);

/// Totals from the runs' own numbers, as if any block might reach past a cut.
[[nodiscard]] RunTotals totals_of(std::span<const Run> runs);

/// As `totals_of`. But if those leave windows too little room, it reads the runs' indexes, so that
/// long records count only where they are needed. It keeps what it learns in the runs.
[[nodiscard]] RunTotals survey(Session& session, std::span<Run> runs);

/// How many of the first `runs` can merge at once, together with `others`.
[[nodiscard]] u64 fan_in(Session& session, std::span<Run> runs, const RunTotals& others = {});

}  // namespace gpusort
