// Dropping records whose key equals the one before.
#pragma once

#include "backend/executor.hpp"
#include "format/record_hash.hpp"

namespace gpusort {

/// Sums the hashes of the records for which `kept_before` does not grow.
template <class E>
u64 hash_dropped_records(E& executor, const RecordTable& records, const u32* order, u32 count,
                         const u64* kept_before) {
  constexpr u64 kSlice = 64;
  const u64 zero = 0;
  u64* total = stash(executor, &zero, 1);
  const auto hash_slice = [=] GPUSORT_HD(u64 slice) {
    u64 sum = 0;
    for (u64 rank = slice * kSlice; rank < min_of<u64>(count, (slice + 1) * kSlice); ++rank) {
      if (kept_before[rank + 1] == kept_before[rank])
        sum += hash_record(records.content(order[rank]));
    }
    if (sum != 0) atomic_add(total, sum);
  };
  executor.for_each(ceil_div(count, kSlice), hash_slice, kRecordGrain / kSlice);
  return fetch(executor, total);
}

/// Keeps the first record of each key at the front of `order`, and returns how many that is.
/// Unless `dropped_hash` is null, the sum of the others' hashes goes there.
template <class E>
u32 drop_duplicates(E& executor, const KeyTable& keys, u32* order, u32 count, u64* dropped_hash) {
  const Arena::Scope scope(executor.workspace());
  const u64* kept_before = running_sums(executor, count, [=] GPUSORT_HD(u64 rank) -> u64 {
    return rank == 0 || compare_keys(keys[order[rank - 1]], keys[order[rank]]) != 0 ? 1 : 0;
  });
  const auto kept = static_cast<u32>(fetch(executor, kept_before + count));
  if (kept == count) return count;
  if (dropped_hash != nullptr) {
    *dropped_hash = hash_dropped_records(executor, keys.records, order, count, kept_before);
  }

  u32* firsts = executor.workspace().template take<u32>(kept);
  executor.for_each(count, [=] GPUSORT_HD(u64 rank) {
    if (kept_before[rank + 1] != kept_before[rank]) firsts[kept_before[rank]] = order[rank];
  });
  executor.for_each(kept, [=] GPUSORT_HD(u64 rank) { order[rank] = firsts[rank]; });
  return kept;
}

}  // namespace gpusort
