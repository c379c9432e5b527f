// Finishing the groups that tie after a radix sort.
#include "backend/networks.hpp"
#include "backend/pair.hpp"
#include "gpu/groups.cuh"

namespace gpusort {
namespace {

/// The largest group that one warp sorts.
constexpr u32 kWarpGroup = 128;

/// A network compares keys on one thread each, which is slow for keys with more than this many
/// bytes left.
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
  u32 depth;  ///< The depth of the first key byte that the pairs' words do not hold.

  __device__ TieSorter(const KeyTable& all_keys, const SortedPairs& all_pairs, u32 first_member)
      : keys(all_keys), pairs(all_pairs), first(first_member) {
    const Group& group = pairs.list.groups[pairs.layout.group(pairs.word(first))];
    rank = group.rank + first - group.first_member;
    depth = group.depth + pairs.layout.key_bytes();
  }

  /// The depth up to which the radix sort has ordered the keys.
  __device__ u32 sorted_depth() const { return depth - pairs.low_bit / 8; }

  /// Returns the tie's `i`-th pair. If the words are fully sorted, it loads the key's next word.
  __device__ Pair load(u32 i) const {
    const u32 record = pairs.records[first + i];
    return {pairs.low_bit == 0 ? keys[record].word(depth) : pairs.word(first + i), record};
  }

  __device__ PairOrder order() const { return {keys, pairs.low_bit == 0 ? depth + 8 : depth}; }
};

/// Sorts a tie in registers, or lists it for a larger network or another round.
struct TieDispatcher {
  KeyTable keys;
  SortedPairs pairs;
  u32* order;
  TieList for_warps;
  TieList for_blocks;
  GroupList large;
  u64* long_groups;

  __device__ bool starts_tie(u32 member) const {
    const u32 last = pairs.list.members - 1;
    const auto prefix = [&](u32 of) { return pairs.word(min_of(of, last)) >> pairs.low_bit; };
    const u64 before = prefix(member - 1);
    const u64 own = prefix(member);
    const u64 after = prefix(member + 1);
    return member < last && own == after && (member == 0 || own != before);
  }

  __device__ void dispatch(u32 first) const {
    const u64 prefix = pairs.word(first) >> pairs.low_bit;
    const auto ties = [&](u32 member) { return pairs.word(member) >> pairs.low_bit == prefix; };
    const u32 members = pairs.list.members;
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

/// The members that one thread block searches for ties.
constexpr u32 kSearchedMembers = 4096;

/// Collects the starts of ties before it dispatches them. Most members start no tie, so a warp
/// would otherwise wait for the one thread that has work.
__global__ void __launch_bounds__(kBlockThreads)
    find_ties(const __grid_constant__ TieDispatcher dispatcher) {
  __shared__ u32 firsts[kSearchedMembers / 2];
  __shared__ u32 count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();

  // All loads come before any atomic, so that they are in flight together.
  const u32 base = blockIdx.x * kSearchedMembers + threadIdx.x;
  u32 found = 0;
#pragma unroll
  for (u32 i = 0; i < kSearchedMembers / kBlockThreads; ++i) {
    found |= u32{dispatcher.starts_tie(base + i * kBlockThreads)} << i;
  }
  for (; found != 0; found &= found - 1) {
    firsts[atomicAdd(&count, 1)] = base + trailing_zeros(found) * kBlockThreads;
  }
  __syncthreads();

  for (u32 i = threadIdx.x; i < count; i += kBlockThreads) dispatcher.dispatch(firsts[i]);
}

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
  const auto blocks = static_cast<unsigned>(ceil_div(members, kSearchedMembers));
  find_ties<<<blocks, kBlockThreads, 0, executor.stream()>>>(
      {keys, pairs, order, for_warps, for_blocks, large, counts + 2});
  check(cudaGetLastError());
  launch_networks<32, kWarpGroup>(executor, keys, pairs, for_warps, order);
  launch_networks<kBlockThreads, kMaxNetworkGroup>(executor, keys, pairs, for_blocks, order);
  large.refresh(executor);
}

}  // namespace gpusort
