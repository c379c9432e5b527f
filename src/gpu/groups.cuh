// The sort's working set: the groups of records that still tie.
#pragma once

#include "backend/tables.hpp"
#include "gpu/gpu_executor.cuh"

namespace gpusort {

/// The ranks [rank, rank + size), whose keys agree before `depth`.
struct Group {
  u32 rank;
  u32 size;
  u32 depth;
  u32 first_member;  ///< Members are numbered consecutively across all groups of a list.
  u32 difference;    ///< The least `first_difference` that a probe has found.
};

/// Groups that kernels append in any order, and that later kernels walk member by member.
struct GroupList {
  Group* groups;
  /// The group count in the high half and the member count in the low, so that one atomic addition
  /// reserves both.
  u64* totals;
  u32 count = 0;
  u32 members = 0;

  GroupList(GpuExecutor& executor, u64 capacity)
      : groups(executor.workspace().take<Group>(capacity)),
        totals(executor.workspace().take<u64>(1)) {}

  void clear(GpuExecutor& executor) {
    check(cudaMemsetAsync(totals, 0, sizeof *totals, executor.stream()));
  }

  /// Brings `count` and `members` up to date with what was appended.
  void refresh(GpuExecutor& executor) {
    const u64 both = fetch(executor, totals);
    count = static_cast<u32>(both >> 32);
    members = static_cast<u32>(both);
  }

  __device__ void append(u32 rank, u32 size, u32 depth, u32 difference = kNoDifference) const {
    const u64 before = atomic_add(totals, u64{1} << 32 | size);
    groups[before >> 32] = {rank, size, depth, static_cast<u32>(before), difference};
  }

  __device__ u32 group_of(u32 member) const {
    return partition_point<u32>(1, count, [&](u32 i) { return groups[i].first_member <= member; }) -
           1;
  }
};

/// How one round's words are made: the group's number on top, then bytes of the key.
struct WordLayout {
  u32 group_bits;  ///< A multiple of 8.
  /// 64, or 32 if that tells most members apart, which saves a third of each radix pass.
  u32 bits = 64;

  [[nodiscard]] GPUSORT_HD u32 key_bytes() const { return (bits - group_bits) / 8; }

  [[nodiscard]] GPUSORT_HD u64 word(u32 group, u64 key_word) const {
    const u64 wide =
        group_bits == 0 ? key_word : u64{group} << (64 - group_bits) | key_word >> group_bits;
    return wide >> (64 - bits);
  }

  [[nodiscard]] GPUSORT_HD u32 group(u64 word) const {
    return group_bits == 0 ? 0 : static_cast<u32>(word >> (bits - group_bits));
  }
};

/// The members of a list of groups as pairs, after a radix sort on the bits from `low_bit` up.
struct SortedPairs {
  GroupList list;
  WordLayout layout;
  const void* words;
  const u32* records;
  u32 low_bit;  ///< A multiple of 8. If it is 0, the words are fully sorted.

  __device__ u64 word(u64 member) const {
    return layout.bits == 32 ? static_cast<const u32*>(words)[member]
                             : static_cast<const u64*>(words)[member];
  }
};

/// The largest group that a network sorts, in shared memory.
inline constexpr u32 kMaxNetworkGroup = 2048;

/// The most groups per round that are small enough for a network, but go to another radix round
/// because their keys are long.
inline constexpr u32 kMaxLongGroups = 2048;

/// Moves each group of `pending` to `ready`, with its depth past the bytes that its keys share, or
/// drops it if its keys are all equal. `spare` is a scratch list.
void skip_shared_prefixes(GpuExecutor& executor, const KeyTable& keys, const u32* order,
                          GroupList pending, GroupList spare, GroupList& ready);

/// Writes the pairs' records to `order`, unless they are there already, and sorts the remaining
/// ties with sorting networks. Groups that are too large for a network go to `large`.
void finish_ties(GpuExecutor& executor, const KeyTable& keys, const SortedPairs& pairs, u32* order,
                 GroupList& large);

/// Sorts all groups of `list` by comparing keys. `scratch` has a word for each member.
void compare_and_sort(GpuExecutor& executor, const KeyTable& keys, const GroupList& list,
                      u64* scratch, u32* order);

}  // namespace gpusort
