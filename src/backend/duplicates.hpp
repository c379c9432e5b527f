// Dropping records: blank rows, those whose key equals the one before, and those past a limit.
#pragma once

#include "backend/executor.hpp"
#include "keys/csv_encoder.hpp"
#include "keys/hash.hpp"

namespace gpusort {

/// Counts the blank rows of CSV. They sort last in `order`, which must list all records.
template <class E>
u32 count_blank_rows(E& executor, const KeyTable& keys, const u32* order) {
  const u32 count = keys.records.count;
  return count - search(executor, 0, count, [=] GPUSORT_HD(u32 rank) {
           return keys.encoded_part(order[rank])[0] != kBlankRow;
         });
}

/// Sums the hashes of the first `count` records of `order`.
template <class E>
u64 hash_records(E& executor, const RecordTable& records, const u32* order, u32 count) {
  constexpr u64 kSlice = 64;
  const Arena::Scope scope(executor.workspace());
  const u64 zero = 0;
  u64* total = stash(executor, &zero, 1);
  const auto hash_slice = [=] GPUSORT_HD(u64 slice) {
    u64 sum = 0;
    for (u64 rank = slice * kSlice; rank < min_of<u64>(count, (slice + 1) * kSlice); ++rank) {
      sum += hash_record(records.content(order[rank]));
    }
    atomic_add(total, sum);
  };
  executor.for_each(ceil_div(count, kSlice), hash_slice, kRecordGrain / kSlice);
  return fetch(executor, total);
}

/// Returns, for each rank up to `count`, how many input lines the records before it stand for.
template <class E>
u64* sum_counts(E& executor, const RecordTable& records, const u32* order, u32 count) {
  return running_sums(executor, count,
                      [=] GPUSORT_HD(u64 rank) { return records.count_of(order[rank]); });
}

/// The bytes of two keys that one thread compares, so that a few long keys still keep all threads
/// busy.
inline constexpr u32 kComparedBytes = 4096;

/// Sets `is_first` for each key that matches the previous key in size and in its first
/// `kComparedBytes`, but differs later.
template <class E>
void compare_long_keys(E& executor, const KeyTable& keys, const u32* order, u32 count,
                       u64* is_first) {
  const Arena::Scope scope(executor.workspace());
  const u64* parts_before = running_sums(executor, count, [=] GPUSORT_HD(u64 rank) -> u64 {
    return is_first[rank] != 0 ? 0 : keys[order[rank]].size() / kComparedBytes;
  });
  const auto compare_part = [=] GPUSORT_HD(u64 part) {
    const u32 rank =
        partition_point<u32>(1, count, [&](u32 i) { return parts_before[i] <= part; }) - 1;
    const auto from = static_cast<u32>(part - parts_before[rank] + 1) * kComparedBytes;
    const u32 limit = from + kComparedBytes;
    if (first_difference(keys[order[rank - 1]], keys[order[rank]], from, limit) < limit) {
      atomic_set(is_first + rank, 1);
    }
  };
  executor.for_each(fetch(executor, parts_before + count), compare_part, 16);
}

/// Returns, for each rank up to `count`, how many distinct keys come before it.
template <class E>
u64* count_distinct_keys(E& executor, const KeyTable& keys, const u32* order, u32 count) {
  const u64 zero = 0;
  u64* has_long_ties = stash(executor, &zero, 1);
  u64* is_first = executor.workspace().template take<u64>(u64{count} + 1);
  executor.for_each(count, [=] GPUSORT_HD(u64 i) {
    const auto rank = static_cast<u32>(i);
    if (rank % kPrefetchRecords == 0) {
      keys.prefetch_keys(order + rank, min_of(kPrefetchRecords, count - rank), 0);
    }
    const KeyView key = keys[order[rank]];
    const KeyView before = keys[order[rank - min_of(rank, 1U)]];
    const bool ties = rank > 0 && key.size() == before.size() &&
                      first_difference(before, key, 0, kComparedBytes) >= kComparedBytes;
    is_first[rank] = ties ? 0 : 1;
    if (ties && key.size() > kComparedBytes) atomic_set(has_long_ties, 1);
  });
  if (fetch(executor, has_long_ties) != 0)
    compare_long_keys(executor, keys, order, count, is_first);
  executor.copy_in(is_first + count, &zero, sizeof zero);
  executor.exclusive_sum(is_first, u64{count} + 1);
  return is_first;
}

/// Stream compaction: moves each of the `count` values at which the prefix sum `kept_before` grows
/// to the front.
template <class E, class T>
void keep_firsts(E& executor, T* values, u32 count, const u64* kept_before, u32 kept) {
  const Arena::Scope scope(executor.workspace());
  T* firsts = executor.workspace().template take<T>(kept);
  executor.for_each(count, [=] GPUSORT_HD(u64 rank) {
    if (kept_before[rank + 1] != kept_before[rank]) firsts[kept_before[rank]] = values[rank];
  });
  executor.for_each(kept, [=] GPUSORT_HD(u64 rank) { values[rank] = firsts[rank]; });
}

/// Keeps the first record of each key at the front of `order`, and returns how many that is.
/// `counts_before` is null or the result of `sum_counts`, which is compacted to match the new
/// ranks.
template <class E>
u32 drop_duplicates(E& executor, const KeyTable& keys, u32* order, u32 count, u64* counts_before) {
  const Arena::Scope scope(executor.workspace());
  const u64* kept_before = count_distinct_keys(executor, keys, order, count);
  const auto kept = static_cast<u32>(fetch(executor, kept_before + count));
  if (kept == count) return count;

  keep_firsts(executor, order, count, kept_before, kept);
  if (counts_before != nullptr) {
    keep_firsts(executor, counts_before, count, kept_before, kept);
    executor.for_each(1, [=] GPUSORT_HD(u64) { counts_before[kept] = counts_before[count]; });
  }
  return kept;
}

}  // namespace gpusort
