// The k-way merge on host threads. Each thread takes whole tiles, and merges them two runs at a
// time.
#include <algorithm>
#include <array>
#include <atomic>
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
    for (u32 place = tiles.begin(tile, run); place < end; ++place) {
      const u32 record = tiles.record(place);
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
  // A thread uses the same pairs for all its tiles, so that they stay in the cache.
  const u64 room = std::min(tiles.records, kTileRecords);
  const u64 threads = std::clamp<u64>(tiles.records / (2 * kTileRecords), 1, pool_.size());
  Pair* pairs = workspace_.take<Pair>(2 * room * threads);
  std::atomic<u32> next = 0;
  pool_.for_each(threads, [&](u64 thread) {
    Pair* own = pairs + 2 * room * thread;
    for (u32 tile = next++; tile < tiles.count; tile = next++) {
      pool_.check_cancelled();
      merge_tile(keys, tiles, tile, own, own + room, order + tiles.starts[tile]);
    }
  });
}

}  // namespace gpusort
