// Finishing the groups that tie after a radix sort.
#include "backend/networks.hpp"
#include "backend/pair.hpp"
#include "gpu/groups.cuh"

namespace gpusort {
namespace {

/// The largest group that one warp sorts.
constexpr u32 kWarpGroup = 128;

/// A network compares keys on one thread each, which is slow for keys with more than this left.
constexpr u32 kLongKeyBytes = 4096;

/// The members [first, first + size) of the working set.
struct Tie {
  u32 first;
  u32 size;
};

struct TieList {
  Tie* ties;
  u64* count;

  __device__ void append(Tie tie) const { ties[atomic_add(count, 1)] = tie; }
};

/// What a network needs to sort one tie.
struct TieSorter {
  const KeyTable& keys;
  const SortedPairs& pairs;
  u32 first;
  u32 rank;
  u32 depth;  ///< Of the first byte that the pairs' words do not hold.

  __device__ TieSorter(const KeyTable& all_keys, const SortedPairs& all_pairs, u32 first_member)
      : keys(all_keys), pairs(all_pairs), first(first_member) {
    const Group& group = pairs.list.groups[pairs.layout.group(pairs.word(first))];
    rank = group.rank + first - group.first_member;
    depth = group.depth + pairs.layout.key_bytes();
  }

  /// The bytes that the radix sort has dealt with.
  __device__ u32 sorted_depth() const { return depth - pairs.low_bit / 8; }

  /// Where the words are spent, it takes the next ones from the keys.
  __device__ Pair load(u32 i) const {
    const u32 record = pairs.records[first + i];
    return {pairs.low_bit == 0 ? keys[record].word(depth) : pairs.word(first + i), record};
  }

  __device__ PairOrder order() const { return {keys, pairs.low_bit == 0 ? depth + 8 : depth}; }
};

/// Finds the ties. The thread of a tie's first member sorts it in registers, or lists it.
struct FindTies {
  KeyTable keys;
  SortedPairs pairs;
  u32* order;
  TieList for_warps;
  TieList for_blocks;
  GroupList large;
  u64* long_groups;

  __device__ void operator()(u64 i) const {
    const auto first = static_cast<u32>(i);
    const u64 prefix = pairs.word(first) >> pairs.low_bit;
    const auto ties = [&](u32 member) { return pairs.word(member) >> pairs.low_bit == prefix; };
    const u32 members = pairs.list.members;
    if ((first > 0 && ties(first - 1)) || first + 1 == members || !ties(first + 1)) return;
    const TieSorter sorter(keys, pairs, first);
    if (keys.ends_by(sorter.sorted_depth())) return;

    u32 reach = 2;
    while (reach < members - first && ties(first + reach)) reach *= 2;
    const u32 size =
        partition_point(first + reach / 2 + 1, first + min_of(reach, members - first), ties) -
        first;

    if (size > kMaxNetworkGroup || has_long_keys(sorter)) {
      large.append(sorter.rank, size, sorter.sorted_depth());
    } else if (size > kTinyGroup) {
      (size > kWarpGroup ? for_blocks : for_warps).append({first, size});
    } else {
      sort_tiny(sorter, size);
    }
  }

  __device__ bool has_long_keys(const TieSorter& sorter) const {
    return !keys.ends_by(kLongKeyBytes) &&
           keys[pairs.records[sorter.first]].size() > sorter.depth + kLongKeyBytes &&
           atomic_add(long_groups, 1) < kMaxLongGroups;
  }

  __device__ void sort_tiny(const TieSorter& sorter, u32 size) const {
    Pair tiny[kTinyGroup] = {};
#pragma unroll
    for (u32 i = 0; i < kTinyGroup; ++i) {
      if (i < size) tiny[i] = sorter.load(i);
    }
    odd_even_sort(tiny, size, sorter.order());
#pragma unroll
    for (u32 i = 0; i < kTinyGroup; ++i) {
      if (i < size) order[sorter.rank + i] = tiny[i].record;
    }
  }
};

/// Each thread block sorts one tie by the bitonic network, in shared memory.
template <u32 kThreads, u32 kCapacity>
__global__ void __launch_bounds__(kThreads)
    sort_ties(const __grid_constant__ KeyTable keys, const __grid_constant__ SortedPairs pairs,
              const Tie* ties, u32* order) {
  __shared__ Pair shared[kCapacity];
  const Tie tie = ties[blockIdx.x];
  const TieSorter sorter(keys, pairs, tie.first);
  for (u32 i = threadIdx.x; i < tie.size; i += kThreads) shared[i] = sorter.load(i);
  __syncthreads();

  const PairOrder before = sorter.order();
  for_each_bitonic_step(tie.size, [&](const BitonicStep& step) {
    for (u32 comparator = threadIdx.x; step.low(comparator) < tie.size; comparator += kThreads) {
      const u32 low = step.low(comparator);
      const u32 high = low ^ step.mask;
      if (high >= tie.size) continue;
      const Pair a = shared[low];
      const Pair b = shared[high];
      if (before(b, a)) {
        shared[low] = b;
        shared[high] = a;
      }
    }
    __syncthreads();
  });
  for (u32 i = threadIdx.x; i < tie.size; i += kThreads) order[sorter.rank + i] = shared[i].record;
}

template <u32 kThreads, u32 kCapacity>
void launch_networks(GpuExecutor& executor, const KeyTable& keys, const SortedPairs& pairs,
                     const TieList& list, u32* order) {
  const auto count = static_cast<unsigned>(fetch(executor, list.count));
  if (count == 0) return;
  sort_ties<kThreads, kCapacity>
      <<<count, kThreads, 0, executor.stream()>>>(keys, pairs, list.ties, order);
  check(cudaGetLastError());
}

}  // namespace

void finish_ties(GpuExecutor& executor, const KeyTable& keys, const SortedPairs& pairs, u32* order,
                 GroupList& large) {
  const u32 members = pairs.list.members;
  executor.for_each(pairs.records == order ? 0 : members, [=] __device__(u64 member) {
    const Group& group =
        pairs.list.groups[pairs.list.count == 1 ? 0 : pairs.layout.group(pairs.word(member))];
    order[group.rank + member - group.first_member] = pairs.records[member];
  });

  Arena& workspace = executor.workspace();
  const Arena::Scope scope(workspace);
  const u64 zeros[3] = {};
  u64* counts = stash(executor, zeros, 3);
  const TieList for_warps{workspace.take<Tie>(members / (kTinyGroup + 1)), counts};
  const TieList for_blocks{workspace.take<Tie>(members / (kWarpGroup + 1)), counts + 1};
  large.clear(executor);
  executor.for_each(members,
                    FindTies{keys, pairs, order, for_warps, for_blocks, large, counts + 2});
  launch_networks<32, kWarpGroup>(executor, keys, pairs, for_warps, order);
  launch_networks<kBlockThreads, kMaxNetworkGroup>(executor, keys, pairs, for_blocks, order);
  large.refresh(executor);
}

}  // namespace gpusort
