// The k-way merge on host threads. Each thread takes whole tiles, and merges them two runs at a
// time.
#include <array>
#include <utility>

#include "backend/merge_path.hpp"
#include "backend/tiles.hpp"
#include "cpu/cpu_executor.hpp"

namespace gpusort {
namespace {

/// `source` and `target` each have room for the tile.
void merge_tile(const KeyTable keys, const Tiles& tiles, u32 tile, Pair* source, Pair* target,
                u32* order) {
  const u32 depth = tiles.depths[tile];
  std::array<u32, CpuExecutor::kMaxMergeRuns + 1> starts{};
  u32 size = 0;
  for (u32 run = 0; run < tiles.runs; ++run) {
    const u32 end = tiles.end(tile, run);
    for (u32 record = tiles.begin(tile, run); record < end; ++record) {
      source[size++] = {keys[record].word(depth), record};
    }
    starts[run + 1] = size;
  }

  const PairOrder before{keys, depth + 8};
  for (u32 width = 1; width < tiles.runs; width *= 2, std::swap(source, target)) {
    for (u32 pair = 0; 2 * width * pair < tiles.runs; ++pair) {
      const MergeRanges ranges = ranges_at_level(starts.data(), tiles.runs, width, pair);
      merge_part(
          ranges, ranges.begin, ranges.end,
          [=](u32 a, u32 b) { return before(source[a], source[b]); },
          [=](u32 place, u32 from) { target[place] = source[from]; });
    }
  }
  for (u32 i = 0; i < size; ++i) order[i] = source[i].record;
}

}  // namespace

void CpuExecutor::merge(const KeyTable& keys, const Tiles& tiles, u32* order) {
  const Arena::Scope scope(workspace_);
  Pair* first = workspace_.take<Pair>(tiles.records);
  Pair* second = workspace_.take<Pair>(tiles.records);
  pool_.for_ranges(tiles.count, 1, [&](u64 begin, u64 end) {
    // All tiles of a range reuse the scratch space of its first tile, so that space stays in the
    // cache.
    const u32 room = tiles.starts[begin];
    for (auto tile = static_cast<u32>(begin); tile < end; ++tile) {
      merge_tile(keys, tiles, tile, first + room, second + room, order + tiles.starts[tile]);
    }
  });
}

}  // namespace gpusort
