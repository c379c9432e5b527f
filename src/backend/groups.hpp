// Dropping records: blank rows, and those that their group does not keep.
#pragma once

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "backend/tiles.hpp"
#include "keys/hash.hpp"

namespace gpusort {

/// Counts the blank rows of CSV. They sort last in `order`, which must list all records.
template <class E>
u32 count_blank_rows(E& executor, const KeyTable& keys, const u32* order) {
  const u32 count = keys.records.count;
  return count - search(executor, 0, count,
                        [=] GPUSORT_HD(u32 rank) { return !keys.records.is_blank(order[rank]); });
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

/// Sets `is_first` for each group's key that matches the previous one in size and in its first
/// `kComparedBytes`, but differs later.
template <class E>
void compare_long_keys(E& executor, const KeyTable& keys, const u32* order, u32 count,
                       u64* is_first) {
  const Arena::Scope scope(executor.workspace());
  const u64* parts_before = running_sums(executor, count, [=] GPUSORT_HD(u64 rank) -> u64 {
    return is_first[rank] != 0 ? 0 : keys.group(order[rank]).size() / kComparedBytes;
  });
  const auto compare_part = [=] GPUSORT_HD(u64 part) {
    const u32 rank =
        partition_point<u32>(1, count, [&](u32 i) { return parts_before[i] <= part; }) - 1;
    const auto from = static_cast<u32>(part - parts_before[rank] + 1) * kComparedBytes;
    const u32 limit = from + kComparedBytes;
    if (first_difference(keys.group(order[rank - 1]), keys.group(order[rank]), from, limit) <
        limit) {
      atomic_set(is_first + rank, 1);
    }
  };
  executor.for_each(fetch(executor, parts_before + count), compare_part, 16);
}

/// Returns, for each rank up to `count`, how many groups start before it.
template <class E>
u64* count_groups(E& executor, const KeyTable& keys, const u32* order, u32 count) {
  const u64 zero = 0;
  u64* has_long_ties = stash(executor, &zero, 1);
  u64* is_first = executor.workspace().template take<u64>(u64{count} + 1);
  executor.for_each(count, [=] GPUSORT_HD(u64 i) {
    const auto rank = static_cast<u32>(i);
    if (rank % kPrefetchRecords == 0) {
      keys.prefetch_groups(order + rank, min_of(kPrefetchRecords, count - rank));
    }
    const KeyView key = keys.group(order[rank]);
    const KeyView before = keys.group(order[rank - min_of(rank, 1U)]);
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

/// Stream compaction. The prefix sum `before` cuts the `count` values into `kept` ranges, each of
/// which starts where the sum grows. This moves the first or the last of each range to the front.
template <class E, class T>
void compact(E& executor, T* values, u32 count, const u64* before, u32 kept, bool takes_last) {
  const Arena::Scope scope(executor.workspace());
  T* taken = executor.workspace().template take<T>(kept);
  executor.for_each(count, [=] GPUSORT_HD(u64 rank) {
    const bool stays = takes_last ? rank + 1 == count || before[rank + 2] != before[rank + 1]
                                  : before[rank + 1] != before[rank];
    if (stays) taken[before[rank + 1] - 1] = values[rank];
  });
  executor.for_each(kept, [=] GPUSORT_HD(u64 rank) { values[rank] = taken[rank]; });
}

/// Returns, for each rank up to `count`, how many records before it stay. If N of a group stay, a
/// record is dropped if the one that is N places nearer to the kept end belongs to its group too.
template <class E>
const u64* count_staying(E& executor, const GroupRule& rule, const u64* groups_before, u32 count,
                         u64 outside) {
  const u64 quota = rule.kept;
  const u64 edge_quota = quota - std::min(quota, outside);
  const bool keeps_last = rule.keeps_last;
  return running_sums(executor, count, [=] GPUSORT_HD(u64 rank) -> u64 {
    const u64* group_of = groups_before + 1;
    const u64 to_edge = keeps_last ? count - 1 - rank : rank;
    if (group_of[rank] == group_of[keeps_last ? count - 1 : 0]) return to_edge < edge_quota ? 1 : 0;
    return to_edge < quota || group_of[keeps_last ? rank + quota : rank - quota] != group_of[rank]
               ? 1
               : 0;
  });
}

/// Keeps what `rule` says of each group at the front of `order`, and returns how many records that
/// is. `counts_before` is null or the result of `sum_counts`, which is compacted to match the new
/// ranks. See Goal for `outside`.
template <class E>
u32 thin_groups(E& executor, const KeyTable& keys, const GroupRule& rule, u64 outside, u32* order,
                u32 count, u64* counts_before) {
  const Arena::Scope scope(executor.workspace());
  const u64* kept_before = count_groups(executor, keys, order, count);
  if (!rule.keeps_one()) kept_before = count_staying(executor, rule, kept_before, count, outside);
  const auto kept = static_cast<u32>(fetch(executor, kept_before + count));
  if (kept == count) return count;

  compact(executor, order, count, kept_before, kept, rule.keeps_one() && rule.keeps_last);
  if (counts_before != nullptr) {
    compact(executor, counts_before, count, kept_before, kept, /*takes_last=*/false);
    executor.for_each(1, [=] GPUSORT_HD(u64) { counts_before[kept] = counts_before[count]; });
  }
  return kept;
}

/// See Batch::group_at.
template <class E>
Group find_group(E& executor, const KeyTable& keys, const SortedTable& sorted, u32 rank) {
  const Arena::Scope scope(executor.workspace());
  auto* group = executor.workspace().template take<Group>(1);
  executor.for_each(1, [=] GPUSORT_HD(u64) {
    const u32 end = sorted.group_end(keys, rank);
    *group = {{sorted.target(end), end}, keys.group(sorted.order[rank]).size()};
  });
  return fetch(executor, group);
}

/// Returns how many records of the `count` segments of a window belong to the group of `cut`.
template <class E>
u64 count_group_of(E& executor, const KeyTable& keys, const Segment* segments, u64 count, u32 cut) {
  const Arena::Scope scope(executor.workspace());
  const u64* before = running_sums(executor, count, [=] GPUSORT_HD(u64 run) -> u64 {
    const auto first_above = [&](int order) {
      return partition_point(segments[run].begin, segments[run].end,
                             [&](u32 record) { return keys.compare_groups(record, cut) <= order; });
    };
    return first_above(0) - first_above(-1);
  });
  return fetch(executor, before + count);
}

/// See Batch::edge_groups.
template <class E>
EdgeGroups find_edge_groups(E& executor, const KeyTable& keys, const Cuts& cuts) {
  const std::vector<Segment> segments = trim_runs(executor, keys, cuts, /*whole_groups=*/false);
  const Arena::Scope scope(executor.workspace());
  const Segment* table = stash(executor, segments.data(), segments.size());
  EdgeGroups edges;
  if (cuts.begin)
    edges.leading = count_group_of(executor, keys, table, segments.size(), *cuts.begin);
  if (cuts.end) edges.trailing = count_group_of(executor, keys, table, segments.size(), *cuts.end);
  // The first cut is a record of the window.
  edges.is_one = cuts.begin && edges.trailing == total_records(segments);
  return edges;
}

}  // namespace gpusort
