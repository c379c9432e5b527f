// Skipping the bytes that all keys of a group share.
#include <utility>

#include "gpu/groups.cuh"

namespace gpusort {
namespace {

/// One thread compares this many bytes, so that a few long keys still keep the GPU busy.
constexpr u32 kProbeChunk = 64;

/// Compares a few keys of each group of `pending`. Where they differ at once, as is usual, no other
/// key need be read, and the group goes to `ready`. The others go to `unsure`.
void probe_samples(GpuExecutor& executor, const KeyTable& keys, const u32* order,
                   const GroupList& pending, const GroupList& ready, const GroupList& unsure) {
  constexpr u64 kSamples = 8;
  executor.for_each(pending.count, [=] __device__(u64 i) {
    const Group& group = pending.groups[i];
    const KeyView first = keys[order[group.rank]];
    u32 least = kNoDifference;
    for (u64 sample = 1; sample <= kSamples && least > group.depth; ++sample) {
      const KeyView key = keys[order[group.rank + (group.size - 1) * sample / kSamples]];
      least = min_of(least, first_difference(first, key, group.depth, group.depth + kProbeChunk));
    }
    (least == group.depth ? ready : unsure).append(group.rank, group.size, group.depth, least);
  });
}

}  // namespace

// Each step probes twice as many bytes as the last, and only in groups whose keys have agreed so
// far. So the work is at most a few times the length of the shared prefix.
void skip_shared_prefixes(GpuExecutor& executor, const KeyTable& keys, const u32* order,
                          GroupList pending, GroupList spare, GroupList& ready) {
  ready.clear(executor);
  spare.clear(executor);
  probe_samples(executor, keys, order, pending, ready, spare);
  spare.refresh(executor);
  std::swap(pending, spare);

  for (u64 chunks = 1; pending.count > 0; chunks *= 2) {
    executor.for_each(pending.members * chunks, [=] __device__(u64 i) {
      const auto member = static_cast<u32>(i / chunks);
      Group& group = pending.groups[pending.group_of(member)];
      const u64 from = group.depth + i % chunks * kProbeChunk;
      const u32 known = group.difference;  // It may be stale, which only costs work.
      if (from >= known || from > kMaxKeyBytes) return;
      const auto limit = static_cast<u32>(from + kProbeChunk);
      const u32 found = first_difference(keys[order[group.rank]],
                                         keys[order[group.rank + member - group.first_member]],
                                         static_cast<u32>(from), limit);
      // If a chunk has no difference, the next chunk decides. Only the last one reports its limit.
      if (found < known && (found != limit || i % chunks == chunks - 1)) {
        atomic_min(&group.difference, found);
      }
    });

    spare.clear(executor);
    executor.for_each(pending.count, [=] __device__(u64 i) {
      const Group& group = pending.groups[i];
      if (group.difference == kNoDifference) return;
      const bool found = group.difference < group.depth + chunks * kProbeChunk;
      (found ? ready : spare).append(group.rank, group.size, group.difference);
    });
    spare.refresh(executor);
    std::swap(pending, spare);
  }
  ready.refresh(executor);
}

}  // namespace gpusort
