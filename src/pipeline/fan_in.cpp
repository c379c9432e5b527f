#include "pipeline/fan_in.hpp"

#include <algorithm>

namespace gpusort {

MergeOrder merge_order(const Schema& schema) {
  return {schema.slice.descending, schema.groups.cuts_between_groups()};
}

RunTotals totals_of(std::span<const Run> runs) {
  RunTotals totals{runs.size()};
  for (const Run& run : runs) {
    totals.total += run.total;
    totals.edges += run.largest_block;
    totals.largest = totals.largest.max(run.largest_block);
  }
  return totals;
}

RunTotals survey(Session& session, std::span<Run> runs) {
  const RunTotals rough = totals_of(runs);
  if (has_room_for_edges(session.plan, rough)) return rough;
  RunTotals totals{rough.runs, rough.total, {}, rough.largest, rough.largest};
  for (Run& run : runs) {
    if (!run.edge) measure_edge(session.index, run);
    totals.edges += run.edge.value_or(Volume{});
  }
  // Without groups, the only lone record that is not settled is the cut.
  if (const MergeOrder order = merge_order(session.rules.schema); order.whole_groups) {
    if (runs.size() > 2 && !can_merge(session.plan, totals)) return rough;
    totals.lone = measure_lone_records(session.index, runs, order);
  }
  return (totals.edges + totals.lone).bytes < rough.edges.bytes ? totals : rough;
}

u64 fan_in(Session& session, std::span<Run> runs, const RunTotals& others) {
  const auto fit = [&](u64 count) {
    RunTotals totals = survey(session, runs.first(count));
    totals.runs += others.runs;
    totals.edges += others.edges;
    return can_merge(session.plan, totals);
  };
  u64 low = 0;
  while (2 * low + 1 < runs.size() && fit(2 * low + 1)) low = 2 * low + 1;
  return partition_point(low + 1, std::min(2 * low + 1, runs.size()) + 1, fit) - 1;
}

}  // namespace gpusort
