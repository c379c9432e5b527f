#include "plan/merge_plan.hpp"

#include <algorithm>
#include <string>

#include "base/intrinsics.hpp"
#include "base/mention.hpp"
#include "gpusort/error.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

using namespace tuning;

Areas areas_for(const Plan& plan, const Volume& window, unsigned loads) {
  return {loads, window.bytes + kReadSlack, plan.footprint.workspace(window),
          loads == kDeepLoads ? loads : 1};
}

bool fits(const Plan& plan, const Volume& window, unsigned loads, u64 memory) {
  return window.bytes <= plan.budget.run_size && window.records <= kMaxBatchRecords &&
         plan.bytes_of(areas_for(plan, window, loads)) <= memory;
}

/// Half of the index budget is for cursors, and half for the blocks of two windows.
u64 max_listed_blocks(const Plan& plan) { return plan.index_bytes / 4 / kListedBlockBytes; }

}  // namespace

bool has_room_for_edges(const Plan& plan, const RunTotals& totals) {
  const Volume least = totals.edges + totals.lone + totals.largest;
  return fits(plan, least.max(totals.edges * kMaxEdgeShare), 2, plan.backend_bytes);
}

bool can_merge(const Plan& plan, const RunTotals& totals) {
  const u64 runs = totals.runs;
  // Like any other limit on windows, the run size leaves them several records of each run.
  const u64 record_bytes = totals.total.bytes / std::max<u64>(totals.total.records, 1);
  return runs <= 2 ||
         (runs * kMaxEdgeShare * record_bytes <= plan.budget.run_size &&
          runs * kCursorBytes <= plan.index_bytes / 2 &&
          runs * kMaxEdgeShare <= max_listed_blocks(plan) && has_room_for_edges(plan, totals));
}

MergePlan plan_merge(const Plan& plan, const RunTotals& totals) {
  const Volume least = totals.edges + totals.lone + totals.largest;
  // On disk, a window's blocks and its output take space at the same time, so keep a window to a
  // small part of the whole.
  const u64 most =
      plan.expects_disk ? std::max(totals.total.bytes / kWindowShare, kMiB) : kUnlimited;
  const u64 wanted = std::min(
      std::min(totals.total.bytes, most),
      std::max(totals.edges.bytes * kBestEdgeShare,
               plan.on_gpu() ? kGpuWindowBytes : kCpuWindowBytesPerThread * plan.budget.threads));
  // A window may evict runs from memory, but only to reach the size at which its edge blocks (see
  // kMaxEdgeShare) are a small enough part of it.
  const u64 needed = std::min(wanted, totals.edges.bytes * (kMaxEdgeShare - 1));
  // Very long records leave little or no room to load one window while another is merged.
  const Volume modest = least + totals.total.scaled_to(needed / 4);
  const auto has_room = [&](const Volume& window, unsigned count) {
    return plan.bytes_of(areas_for(plan, window, count)) <= plan.backend_bytes;
  };
  const bool is_deep =
      plan.on_gpu() && has_room(least + totals.total.scaled_to(2 * needed), kDeepLoads);
  const unsigned loads = is_deep ? kDeepLoads : has_room(modest, 2) ? 2 : 1;
  const u64 too_large = partition_point<u64>(1, wanted + 1, [&](u64 bytes) {
    return fits(plan, least + totals.total.scaled_to(bytes), loads,
                bytes <= needed ? plan.backend_bytes : plan.working_bytes);
  });
  const Volume window = least + totals.total.scaled_to(too_large - 1);
  const Areas areas = areas_for(plan, window, loads);
  if (areas.total() > plan.backend_bytes) {
    const u64 enough = std::max(2 * areas.total(), kRecordShare * totals.largest.bytes);
    const u64 shares = plan.on_gpu() ? plan.budget.workers_per_gpu() : 1;
    throw Error(
        ErrorCode::kOutOfMemory,
        "the longest records and their keys, or what stays of one group, are too large to merge in "
        "this budget; use " +
            mention_size(plan.on_gpu() ? Setting::kGpuMemory : Setting::kMemory, shares * enough) +
            " or more");
  }
  return {window, max_listed_blocks(plan), areas};
}

MergeForecast forecast_merge(const Plan& plan, const Volume& sample, u64 input_bytes) {
  if (input_bytes <= plan.batch_bytes) return {};
  return forecast_merge(plan, sample, input_bytes, ceil_div(input_bytes, plan.batch_bytes));
}

MergeForecast forecast_merge(const Plan& plan, const Volume& sample, u64 input_bytes, u64 runs) {
  MergeForecast forecast{.runs = runs, .passes = 1};
  const Volume block = sample.scaled_to(round_up(plan.block_bytes, sample.bytes / sample.records));
  const u64 fan_in =
      partition_point<u64>(
          2, std::min(runs, plan.index_bytes) + 1,
          [&](u64 count) { return can_merge(plan, {count, block, block * count, block}); }) -
      1;
  for (; runs > fan_in; runs = ceil_div(runs, fan_in)) ++forecast.passes;
  const RunTotals totals{fan_in, sample.scaled_to(input_bytes), block * fan_in, block};
  forecast.window_bytes = plan_merge(plan, totals).window.bytes;
  return forecast;
}

}  // namespace gpusort
