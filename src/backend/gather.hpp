// The last steps of a batch: where each record goes in the result, and copying it there.
#pragma once

#include "backend/backend.hpp"
#include "backend/executor.hpp"

namespace gpusort {

[[nodiscard]] inline Front front_for(const Schema& schema, const Goal& goal) {
  if (schema.tag == Tag::kNone) return schema.groups.counts ? Front::kCount : Front::kNone;
  if (goal.is_run) return Front::kTag;
  if (schema.shuffles()) return Front::kNone;
  return schema.tag == Tag::kBinaryNumber ? Front::kBinaryNumber : Front::kDecimalNumber;
}

/// The size in the result of the record of `rank`, which has `bytes` of its own.
GPUSORT_HD inline u64 placed_size(const SortedTable& sorted, u32 rank, u64 bytes) {
  const RecordFormat& format = sorted.records.format;
  switch (sorted.front) {
    case Front::kCount: return bytes + format.count_style().size(sorted.count_at(rank));
    case Front::kTag: return bytes + tag_front_bytes(format.is_fixed());
    case Front::kBinaryNumber: return kTagBytes;
    case Front::kDecimalNumber:
      return CountStyle::bare('\n').size(sorted.records.tag(sorted.order[rank]));
    case Front::kNone: break;
  }
  return bytes;
}

/// Returns `sorted` with its stride, or else its sources and targets.
template <class E>
SortedTable place_records(E& executor, SortedTable sorted) {
  const RecordFormat& format = sorted.records.format;
  if (sorted.front == Front::kBinaryNumber ||
      (format.is_fixed() && sorted.front != Front::kDecimalNumber)) {
    sorted.stride = static_cast<u32>(placed_size(sorted, 0, format.fixed_size));
    return sorted;
  }
  u64* sources = executor.workspace().template take<u64>(sorted.count);
  sorted.sources = sources;
  sorted.targets = running_sums(executor, sorted.count, [=] GPUSORT_HD(u64 i) -> u64 {
    const auto rank = static_cast<u32>(i);
#ifndef __CUDA_ARCH__
    if (sorted.records.starts != nullptr)
      prefetch(sorted.records.starts +
               sorted.order[min_of(rank + kPrefetchRecords, sorted.count - 1)]);
#endif
    const ByteView line = sorted.records.content(sorted.order[rank]);
    sources[rank] = line.data - sorted.records.data;
    return placed_size(sorted, rank, line.size + sorted.records.format.trailer_size());
  });
  return sorted;
}

/// See Batch::record_at.
template <class E>
Occurrence find_record(E& executor, const SortedTable& sorted, u32 rank) {
  const Arena::Scope scope(executor.workspace());
  auto* found = executor.workspace().template take<Occurrence>(1);
  executor.for_each(1, [=] GPUSORT_HD(u64) {
    const ByteView content = sorted.records.content(sorted.order[rank]);
    *found = {static_cast<u64>(content.data - sorted.records.data),
              content.size + sorted.records.format.trailer_size(),
              sorted.counts_before != nullptr ? sorted.count_at(rank) : 1};
  });
  return fetch(executor, found);
}

GPUSORT_HD inline void copy_bytes(u8* target, const u8* source, u64 size) {
#ifdef __CUDA_ARCH__
  for (u64 i = 0; i < size; ++i) target[i] = source[i];
#else
  std::memcpy(target, source, size);
#endif
}

GPUSORT_HD inline u32 write_word(u64 word, u8* out) {
  for (u32 i = 0; i < sizeof word; ++i) out[i] = static_cast<u8>(word >> 8 * i);
  return sizeof word;
}

/// Writes what is in front of the record of `rank`, and returns its size.
GPUSORT_HD inline u32 write_front(const SortedTable& sorted, u32 rank, u8* out) {
  const RecordFormat& format = sorted.records.format;
  if (sorted.front == Front::kCount) return format.count_style().write(sorted.count_at(rank), out);
  const u64 tag = sorted.records.tag(sorted.order[rank]);
  if (sorted.front == Front::kDecimalNumber) return CountStyle::bare('\n').write(tag, out);
  if (sorted.front == Front::kBinaryNumber || format.is_fixed()) return write_word(tag, out);
  const u64 bytes = sorted.target(rank + 1) - sorted.target(rank) - tag_front_bytes(false);
  write_word(key_value_header(kTagBytes, bytes), out);
  return kKeyValueHeaderBytes + write_word(tag, out + kKeyValueHeaderBytes);
}

/// Copies `size` bytes, from `skipped` on, of a record with its front.
GPUSORT_HD inline void copy_with_front(u8* out, const SortedTable& sorted, u32 rank, u64 skipped,
                                       u64 size) {
  static_assert(kKeyValueHeaderBytes + kTagBytes <= kMaxCountBytes);
  u8 front[kMaxCountBytes];
  const u32 front_bytes = write_front(sorted, rank, front);
  for (; skipped < front_bytes && size > 0; --size) *out++ = front[skipped++];
  if (size > 0) copy_bytes(out, sorted.source(rank) + (skipped - front_bytes), size);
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
    if (sorted.front != Front::kNone) {
      copy_with_front(out, sorted, rank, skipped, bytes);
    } else {
      copy_bytes(out, sorted.source(rank) + skipped, bytes);
    }
    out += bytes;
    offset += bytes;
  }
}

}  // namespace gpusort
