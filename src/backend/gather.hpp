// The last steps of a batch: where each record goes in the result, and copying it there.
#pragma once

#include "backend/executor.hpp"

namespace gpusort {

template <class E>
SortedTable place_records(E& executor, const RecordTable& records, const u32* order, u32 count) {
  SortedTable sorted{.records = records, .order = order, .count = count};
  if (records.format.is_fixed()) return sorted;
  u64* sources = executor.workspace().template take<u64>(count);
  sorted.sources = sources;
  sorted.targets = running_sums(executor, count, [=] GPUSORT_HD(u64 rank) {
    const u64* start = records.starts + order[rank];
    sources[rank] = start[0];
    return start[1] - start[0];
  });
  return sorted;
}

GPUSORT_HD inline void copy_bytes(u8* target, const u8* source, u64 size) {
#ifdef __CUDA_ARCH__
  for (u64 i = 0; i < size; ++i) target[i] = source[i];
#else
  std::memcpy(target, source, size);
#endif
}

/// Copies the result's bytes [offset, offset + size) to `out`. Work is shared out by output bytes,
/// so that it is even for records of any size.
GPUSORT_HD inline void gather_bytes(const SortedTable& sorted, u64 offset, u64 size, u8* out) {
  const u64 end = offset + size;
  for (u32 rank = sorted.rank_at(offset); offset < end; ++rank) {
#ifndef __CUDA_ARCH__
    constexpr u32 kAhead = 24;
    if (rank + kAhead < sorted.count) {
      const u8* later = sorted.source(rank + kAhead);
      const u64 last = sorted.target(rank + kAhead + 1) - sorted.target(rank + kAhead) - 1;
      prefetch(later);
      prefetch(later + min_of<u64>(last, 64));
      prefetch(later + min_of<u64>(last, 128));
    }
#endif
    const u64 bytes = min_of(sorted.target(rank + 1), end) - offset;
    copy_bytes(out, sorted.source(rank) + (offset - sorted.target(rank)), bytes);
    out += bytes;
    offset += bytes;
  }
}

}  // namespace gpusort
