// The last steps of a batch: where each record goes in the result, and copying it there.
#pragma once

#include "backend/backend.hpp"
#include "backend/executor.hpp"

namespace gpusort {

/// Returns `sorted` with its sources and targets.
template <class E>
SortedTable place_records(E& executor, SortedTable sorted) {
  if (sorted.records.format.is_fixed()) return sorted;
  u64* sources = executor.workspace().template take<u64>(sorted.count);
  sorted.sources = sources;
  sorted.targets = running_sums(executor, sorted.count, [=] GPUSORT_HD(u64 i) -> u64 {
    const auto rank = static_cast<u32>(i);
#ifndef __CUDA_ARCH__
    prefetch(sorted.records.starts +
             sorted.order[min_of(rank + kPrefetchRecords, sorted.count - 1)]);
#endif
    const ByteView line = sorted.records.content(sorted.order[rank]);
    sources[rank] = line.data - sorted.records.data;
    return line.size + sorted.records.format.trailer_size() +
           (sorted.counts_before != nullptr ? count_size(sorted.count_at(rank)) : 0);
  });
  return sorted;
}

/// See Batch::last_record.
template <class E>
Occurrence find_last_record(E& executor, const SortedTable& sorted) {
  const Arena::Scope scope(executor.workspace());
  auto* last = executor.workspace().template take<Occurrence>(1);
  executor.for_each(1, [=] GPUSORT_HD(u64) {
    const u32 rank = sorted.count - 1;
    const ByteView content = sorted.records.content(sorted.order[rank]);
    *last = {static_cast<u64>(content.data - sorted.records.data),
             content.size + sorted.records.format.trailer_size(),
             sorted.counts_before != nullptr ? sorted.count_at(rank) : 1};
  });
  return fetch(executor, last);
}

GPUSORT_HD inline void copy_bytes(u8* target, const u8* source, u64 size) {
#ifdef __CUDA_ARCH__
  for (u64 i = 0; i < size; ++i) target[i] = source[i];
#else
  std::memcpy(target, source, size);
#endif
}

/// Copies `size` bytes, from `skipped` on, of a line with its count in front.
GPUSORT_HD inline void copy_counted(u8* out, u64 count, const u8* line, u64 skipped, u64 size) {
  u8 digits[kMaxCountBytes];
  const u32 count_bytes = write_count(count, digits);
  for (; skipped < count_bytes && size > 0; --size) *out++ = digits[skipped++];
  if (size > 0) copy_bytes(out, line + (skipped - count_bytes), size);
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
    const u64 skipped = offset - sorted.target(rank);
    if (sorted.counts_before != nullptr) {
      copy_counted(out, sorted.count_at(rank), sorted.source(rank), skipped, bytes);
    } else {
      copy_bytes(out, sorted.source(rank) + skipped, bytes);
    }
    out += bytes;
    offset += bytes;
  }
}

}  // namespace gpusort
