// The comparison sort for groups that are still unsorted after `kMaxRounds` radix rounds.
#include <cub/device/device_merge_sort.cuh>

#include "backend/pair.hpp"
#include "gpu/groups.cuh"

namespace gpusort {
namespace {

/// Orders items that hold a group's number in their high half and a record's in their low.
struct ItemOrder {
  KeyTable keys;
  const Group* groups;

  __device__ bool operator()(u64 a, u64 b) const {
    if (a >> 32 != b >> 32) return a < b;
    return record_before(keys, static_cast<u32>(a), static_cast<u32>(b), groups[a >> 32].depth);
  }
};

}  // namespace

void compare_and_sort(GpuExecutor& executor, const KeyTable& keys, const GroupList& list,
                      u64* scratch, u32* order) {
  executor.for_each(list.members, [=] __device__(u64 member) {
    const u32 number = list.group_of(static_cast<u32>(member));
    const Group& group = list.groups[number];
    scratch[member] = u64{number} << 32 | order[group.rank + member - group.first_member];
  });
  executor.run_cub([&](void* memory, std::size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(memory, bytes, scratch, list.members,
                                          ItemOrder{keys, list.groups}, executor.stream());
  });
  executor.for_each(list.members, [=] __device__(u64 member) {
    const Group& group = list.groups[scratch[member] >> 32];
    order[group.rank + member - group.first_member] = static_cast<u32>(scratch[member]);
  });
}

}  // namespace gpusort
