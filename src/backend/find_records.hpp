// The first step of a batch: where its records begin and end.
#pragma once

#include <algorithm>

#include "backend/backend.hpp"
#include "backend/executor.hpp"

namespace gpusort {

/// Counts terminators in chunks, sums the counts, then has each chunk write its records' starts.
template <class E>
RecordTable find_terminated_records(E& executor, const RecordFormat& format, const Load& load,
                                    u64 max_records) {
  constexpr u64 kChunk = E::kScanBytes;
  constexpr u64 kGrain = 16;
  const u8* data = load.data;
  const u64 size = load.size;
  const u8 terminator = format.terminator;
  const u64 chunks = ceil_div(size, kChunk);

  const auto count_in_chunk = [=] GPUSORT_HD(u64 chunk) {
    u64 count = 0;
    for (u64 at = chunk * kChunk; at < min_of(size, (chunk + 1) * kChunk); at += 64) {
      count += count_ones(match_bytes(data + at, size - at, terminator));
    }
    return count;
  };
  const u64* ends_before = running_sums(executor, chunks, count_in_chunk, kGrain);
  const u64 count = std::min(fetch(executor, ends_before + chunks), max_records);

  u64* starts = executor.workspace().template take<u64>(count + 1);
  const auto locate_in_chunk = [=] GPUSORT_HD(u64 chunk) {
    if (chunk == 0) starts[0] = 0;
    u64 found = ends_before[chunk];
    const u64 wanted = min_of(ends_before[chunk + 1], count);
    for (u64 at = chunk * kChunk; found < wanted; at += 64) {
      u64 ends = match_bytes(data + at, size - at, terminator);
      for (; ends != 0 && found < wanted; ends &= ends - 1) {
        starts[++found] = at + trailing_zeros(ends) + 1;
      }
    }
  };
  executor.for_each(chunks, locate_in_chunk, kGrain);
  return {format, data, starts, static_cast<u32>(count), load.counted_bytes};
}

/// Where record number `record` starts, read from the host.
template <class E>
u64 fetch_start(E& executor, const RecordTable& records, u32 record) {
  if (record == 0) return 0;
  return records.format.is_fixed() ? records.start(record)
                                   : fetch(executor, records.starts + record);
}

template <class E>
void refuse_long_records(E& executor, const RecordTable& records, const Load& load,
                         const Plan& plan) {
  const u64 limit = plan.max_record_bytes;
  if (records.format.is_fixed() || load.size <= limit) return;
  u32* first_long = stash(executor, &records.count, 1);
  executor.for_each(records.count, [=] GPUSORT_HD(u64 i) {
    if (records.content(u32(i)).size >= limit) atomic_min(first_long, u32(i));
  });
  const u32 record = fetch(executor, first_long);
  if (record == records.count) return;
  throw_record_too_long(
      plan.budget, load.first_number + record,
      fetch_start(executor, records, record + 1) - fetch_start(executor, records, record));
}

/// Returns the whole records at the front of `load`: at most `max_records`, and within its
/// `max_bytes` unless the first alone is longer.
template <class E>
RecordTable find_records(E& executor, const RecordFormat& format, const Load& load,
                         u64 max_records) {
  RecordTable records =
      format.is_fixed()
          ? RecordTable{format, load.data, nullptr,
                        static_cast<u32>(std::min(load.size / format.fixed_size, max_records))}
          : find_terminated_records(executor, format, load, max_records);
  if (load.size > load.max_bytes && records.count > 1) {
    const u64 max_bytes = load.max_bytes;
    records.count = search(executor, 1, records.count, [=] GPUSORT_HD(u32 record) {
      return records.start(record + 1) <= max_bytes;
    });
  }
  return records;
}

}  // namespace gpusort
