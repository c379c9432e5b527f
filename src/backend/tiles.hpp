// From the blocks of a window to tiles, each of which one team of threads merges on its own.
#pragma once

#include <algorithm>
#include <vector>

#include "backend/executor.hpp"
#include "backend/pair.hpp"
#include "run/window.hpp"

namespace gpusort {

/// The places [begin, end) of one run, which have `before` records of other runs in front.
struct Segment {
  u32 begin;
  u32 end;
  u32 before;
};

struct Tiles {
  u32 count;
  u32 runs;
  u32 records;
  const u32* source;  ///< The record at each place. If null, a record's number is its place.
  const u32* bounds;  ///< Each tile's first place in each run, then a row for the end.
  const u32* starts;  ///< The rank of each tile's first record.
  const u32* depths;  ///< How many bytes all keys of each tile share.

  [[nodiscard]] GPUSORT_HD u32 record(u32 place) const {
    return source != nullptr ? source[place] : place;
  }
  [[nodiscard]] GPUSORT_HD u32 begin(u32 tile, u32 run) const {
    return bounds[u64{tile} * runs + run];
  }
  [[nodiscard]] GPUSORT_HD u32 end(u32 tile, u32 run) const { return begin(tile + 1, run); }
};

/// Returns the part of each run that lies between the cuts, leaving out empty ones and guides.
/// With `whole_groups`, a cut moves back to the first record of its group.
template <class E>
std::vector<Segment> trim_runs(E& executor, const KeyTable& keys, const Cuts& cuts,
                               bool whole_groups) {
  constexpr u32 kNoCut = ~u32{0};
  const Arena::Scope scope(executor.workspace());
  const u64 runs = cuts.run_starts.size() - 1;
  const u32* run_starts = stash(executor, cuts.run_starts.data(), runs + 1);
  u32* edges = executor.workspace().template take<u32>(2 * runs);
  const u32 begin_cut = cuts.begin.value_or(kNoCut);
  const u32 end_cut = cuts.end.value_or(kNoCut);
  executor.for_each(2 * runs, [=] GPUSORT_HD(u64 i) {
    const u32* run = run_starts + i / 2;
    const u32 cut = i % 2 == 0 ? begin_cut : end_cut;
    const auto before_cut = [&](u32 record) {
      return whole_groups ? keys.compare_groups(record, cut) < 0 : record_before(keys, record, cut);
    };
    edges[i] = cut == kNoCut ? run[i % 2] : partition_point(run[0], run[1], before_cut);
  });

  const std::vector<u32> found = fetch_all(executor, edges, 2 * runs);
  std::vector<Segment> segments;
  u32 total = 0;
  for (u64 i = 0; i < found.size(); i += 2) {
    if (found[i] == found[i + 1] || std::ranges::count(cuts.guides, i / 2) > 0) continue;
    segments.push_back({found[i], found[i + 1], total});
    total += found[i + 1] - found[i];
  }
  return segments;
}

[[nodiscard]] inline u32 total_records(const std::vector<Segment>& segments) {
  return segments.empty() ? 0
                          : segments.back().before + segments.back().end - segments.back().begin;
}

/// Writes the number of every `stride`-th record of each segment to `numbers`, in ascending order.
/// Returns how many that is. See Tiles for `source`.
template <class E>
u32 list_records(E& executor, std::vector<Segment> segments, u32 stride, u32* numbers,
                 const u32* source = nullptr) {
  u32 total = 0;
  for (Segment& segment : segments) {
    segment.before = total;
    total += (segment.end - segment.begin) / stride;
  }
  const Arena::Scope scope(executor.workspace());
  const auto runs = static_cast<u32>(segments.size());
  const Segment* table = stash(executor, segments.data(), runs);
  executor.for_each(total, [=] GPUSORT_HD(u64 i) {
    const Segment& segment =
        table[partition_point<u32>(1, runs, [&](u32 run) { return table[run].before <= i; }) - 1];
    const u32 place = segment.begin + (static_cast<u32>(i) - segment.before + 1) * stride - 1;
    numbers[i] = source != nullptr ? source[place] : place;
  });
  return total;
}

/// Returns how many bytes, up to a bound, the keys of a tile share.
GPUSORT_HD inline u32 shared_depth(const KeyTable& keys, const Tiles& tiles, u32 tile) {
  u32 depth = 1024;
  KeyView first;
  bool have_first = false;
  for (u32 run = 0; run < tiles.runs; ++run) {
    const u32 begin = tiles.begin(tile, run);
    const u32 end = tiles.end(tile, run);
    if (begin == end) continue;
    if (!have_first) first = keys[tiles.record(begin)];
    have_first = true;
    depth = min_of(depth, first_difference(first, keys[tiles.record(begin)], 0, depth));
    depth = min_of(depth, first_difference(first, keys[tiles.record(end - 1)], 0, depth));
  }
  return depth;
}

/// Cuts the segments into tiles, at splitters from a regular sample of the runs. A tile holds 3
/// samples per run, each standing for one stride of records, plus less than one more stride per
/// run. A stride is `E::kTileRecords / (4 * runs)`, so no tile exceeds `E::kTileRecords`, whatever
/// the keys. `scratch` has room for all record numbers.
template <class E>
Tiles cut_tiles(E& executor, const KeyTable& keys, const std::vector<Segment>& segments,
                const u32* source, u32* scratch) {
  const auto runs = static_cast<u32>(segments.size());
  const u32 samples_per_tile = 3 * runs;
  const u32 samples =
      list_records(executor, segments, E::kTileRecords / (4 * runs), scratch, source);
  executor.sort(keys, scratch, samples);

  Arena& workspace = executor.workspace();
  const u32 count = samples / samples_per_tile + 1;
  const Segment* table = stash(executor, segments.data(), runs);
  u32* bounds = workspace.take<u32>(u64{count + 1} * runs);
  u32* starts = workspace.take<u32>(count);
  u32* depths = workspace.take<u32>(count);
  const Tiles tiles{count, runs, total_records(segments), source, bounds, starts, depths};

  const auto find_bound = [=] GPUSORT_HD(u64 i) {
    const u64 tile = i / runs;
    const Segment& segment = table[i % runs];
    if (tile == 0 || tile == count) {
      bounds[i] = tile == 0 ? segment.begin : segment.end;
      return;
    }
    const u32 splitter = scratch[tile * samples_per_tile - 1];
    bounds[i] = partition_point(segment.begin, segment.end, [&](u32 place) {
      return !record_before(keys, splitter, tiles.record(place));
    });
  };
  executor.for_each(u64{count + 1} * runs, find_bound, 256);
  executor.for_each(count, [=] GPUSORT_HD(u64 i) {
    const auto tile = static_cast<u32>(i);
    starts[tile] = 0;
    for (u32 run = 0; run < runs; ++run) starts[tile] += tiles.begin(tile, run) - table[run].begin;
    depths[tile] = shared_depth(keys, tiles, tile);
  });
  return tiles;
}

/// Merges any number of segments into `order`. Where they are more than a tile can take, it merges
/// groups of neighbours, and then the groups' results.
template <class E>
void merge_in_levels(E& executor, const KeyTable& keys, std::vector<Segment> segments, u32* order) {
  const Arena::Scope scope(executor.workspace());
  u32 levels = 1;
  for (u64 runs = E::kMaxMergeRuns; runs < segments.size(); runs *= E::kMaxMergeRuns) ++levels;
  u32* spare = executor.workspace().template take<u32>(levels > 1 ? total_records(segments) : 0);
  for (const u32* source = nullptr; levels > 0; --levels) {
    u32* target = levels % 2 == 1 ? order : spare;
    const u64 groups = ceil_div(segments.size(), E::kMaxMergeRuns);
    std::vector<Segment> merged;
    for (u64 group = 0; group < groups; ++group) {
      std::vector<Segment> members(segments.data() + segments.size() * group / groups,
                                   segments.data() + segments.size() * (group + 1) / groups);
      const u32 before = members.front().before;
      for (Segment& member : members) member.before -= before;
      const Arena::Scope group_scope(executor.workspace());
      executor.merge(keys, cut_tiles(executor, keys, members, source, target + before),
                     target + before);
      merged.push_back({before, before + total_records(members), before});
    }
    segments = std::move(merged);
    source = target;
  }
}

}  // namespace gpusort
