// The k-way merge: each thread block merges one tile in shared memory, two runs at a time.
#include "backend/merge_path.hpp"
#include "backend/tiles.hpp"
#include "gpu/gpu_executor.cuh"

namespace gpusort {
namespace {

constexpr u32 kTile = GpuExecutor::kTileRecords;

/// The pairs stay where they were loaded. The levels of the merge move only their slots' numbers.
__global__ void __launch_bounds__(kBlockThreads)
    merge_tiles(const __grid_constant__ KeyTable keys, const Tiles tiles, u32* order) {
  __shared__ u64 words[kTile];
  __shared__ u32 records[kTile];
  __shared__ u16 slots[2][kTile];
  __shared__ u32 starts[GpuExecutor::kMaxMergeRuns + 1];

  const u32 tile = blockIdx.x;
  const u32 runs = tiles.runs;
  if (threadIdx.x <= runs) {
    u32 start = 0;
    for (u32 run = 0; run < threadIdx.x; ++run)
      start += tiles.end(tile, run) - tiles.begin(tile, run);
    starts[threadIdx.x] = start;
  }
  __syncthreads();

  const auto run_at = [&](u32 place) {
    return partition_point<u32>(1, runs, [&](u32 run) { return starts[run] <= place; }) - 1;
  };
  const u32 size = starts[runs];
  const u32 depth = tiles.depths[tile];
  for (u32 slot = threadIdx.x; slot < size; slot += kBlockThreads) {
    const u32 run = run_at(slot);
    const u32 record = tiles.record(tiles.begin(tile, run) + slot - starts[run]);
    words[slot] = keys[record].word(depth);
    records[slot] = record;
    slots[0][slot] = static_cast<u16>(slot);
  }
  __syncthreads();

  const PairOrder before{keys, depth + 8};
  // An odd share avoids bank conflicts in shared memory.
  const u32 share = static_cast<u32>(ceil_div(size, kBlockThreads)) | 1;
  const u32 my_end = min_of(size, (threadIdx.x + 1) * share);
  u32 side = 0;
  for (u32 width = 1; width < runs; width *= 2, side ^= 1) {
    const u16* source = slots[side];
    u16* target = slots[side ^ 1];
    const auto pair_at = [&](u32 place) {
      return Pair{words[source[place]], records[source[place]]};
    };
    for (u32 from = threadIdx.x * share; from < my_end;) {
      const MergeRanges ranges = ranges_at_level(starts, runs, width, run_at(from) / (2 * width));
      const u32 to = min_of(my_end, ranges.end);
      merge_part(
          ranges, from, to, [&](u32 a, u32 b) { return before(pair_at(a), pair_at(b)); },
          [&](u32 place, u32 taken) { target[place] = source[taken]; });
      from = to;
    }
    __syncthreads();
  }

  for (u32 place = threadIdx.x; place < size; place += kBlockThreads) {
    order[tiles.starts[tile] + place] = records[slots[side][place]];
  }
}

}  // namespace

void GpuExecutor::merge(const KeyTable& keys, const Tiles& tiles, u32* order) {
  merge_tiles<<<tiles.count, kBlockThreads, 0, stream()>>>(keys, tiles, order);
  check(cudaGetLastError());
}

}  // namespace gpusort
