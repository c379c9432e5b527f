// Finding out how far a batch is in order already.
#pragma once

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "backend/pair.hpp"
#include "keys/hash.hpp"

namespace gpusort {

/// Returns the number of the first record below `count` that is out of order, or `count`. With
/// `keeps_one`, so is a second record of a group.
template <class E>
u32 find_disorder(E& executor, const KeyTable& keys, u32 count, bool keeps_one) {
  const Arena::Scope scope(executor.workspace());
  u32* first = stash(executor, &count, 1);
  executor.for_each(count, [=] GPUSORT_HD(u64 i) {
    const auto record = static_cast<u32>(i);
    if (keys.records.is_blank(record)) return;
    const u32 before = keys.records.filled_before(record);
    if (before == record) return;
    if (keeps_one ? keys.compare_groups(before, record) >= 0
                  : compare_keys(keys[before], keys[record]) > 0)
      atomic_min(first, record);
  });
  return fetch(executor, first);
}

/// Whether a window's runs, and its two cuts, are in order. Merging relies on that.
template <class E>
bool is_window_sound(E& executor, const KeyTable& keys, const Cuts& cuts) {
  if (cuts.run_starts.back() != keys.records.count) return false;
  const Arena::Scope scope(executor.workspace());
  const auto runs = static_cast<u32>(cuts.run_starts.size() - 1);
  const u32* starts = stash(executor, cuts.run_starts.data(), runs + 1);
  const u32 begin = cuts.begin.value_or(0);
  const u32 end = cuts.begin ? cuts.end.value_or(begin) : begin;
  const u64 zero = 0;
  u64* has_fault = stash(executor, &zero, 1);
  executor.for_each(keys.records.count, [=] GPUSORT_HD(u64 i) {
    const auto record = static_cast<u32>(i);
    const auto is_before = [&](u32 run) { return starts[run] < record; };
    const bool descends = record == 0
                              ? record_before(keys, end, begin)
                              : compare_keys(keys[record - 1], keys[record]) > 0 &&
                                    starts[partition_point<u32>(0, runs, is_before)] != record;
    if (descends) atomic_set(has_fault, 1);
  });
  return fetch(executor, has_fault) == 0;
}

/// See Batch::check_order. It describes the records before `end`, and writes the numbers of the
/// first and the last to `ends`.
template <class E>
OrderedFront describe_front(E& executor, const KeyTable& keys, u32 end, bool hashes, bool keeps_one,
                            u32* ends) {
  constexpr u64 kSlice = 16;
  constexpr u64 kHostSlice = 1024;
  const Arena::Scope scope(executor.workspace());
  const RecordTable records = keys.records;
  const u64 none[3] = {};
  u64* sums = stash(executor, none, 3);  // Of blank rows, hashes and counts.
  const u64 slice_size = E::kIsHost ? kHostSlice : kSlice;
  const auto sum_slice = [=] GPUSORT_HD(u64 slice) {
    u64 own[3] = {};
    const u64 stop = min_of<u64>(end, (slice + 1) * slice_size);
    for (auto record = static_cast<u32>(slice * slice_size); record < stop; ++record) {
      if (records.is_blank(record)) {
        ++own[0];
      } else if (hashes) {
        own[1] += hash_record(records.content(record));
        if (records.has_count(record)) own[2] += records.count_of(record);
      }
    }
    for (u32 i = 0; i < 3; ++i) {
      if (own[i] != 0) atomic_add(sums + i, own[i]);
    }
  };
  if (hashes || records.format.drops_blank_rows())
    executor.for_each(ceil_div(end, slice_size), sum_slice, kRecordGrain / slice_size);

  auto* front = executor.workspace().template take<OrderedFront>(1);
  executor.for_each(1, [=] GPUSORT_HD(u64) {
    *front = {.end = end, .records = end - static_cast<u32>(sums[0])};
    if (front->records == 0) return;
    while (records.is_blank(front->first)) ++front->first;
    ends[0] = front->first;
    ends[1] = records.filled_before(end);
    front->first_key_size = (keeps_one ? keys.group(ends[0]) : keys[ends[0]]).size();
    front->last_key_size = (keeps_one ? keys.group(ends[1]) : keys[ends[1]]).size();
    front->hash = sums[1];
    front->counted_lines = sums[2];
  });
  return fetch(executor, front);
}

}  // namespace gpusort
