// Views of a batch in a backend's memory. They own nothing, and are passed to kernels by value.
#pragma once

#include "format/schema.hpp"
#include "keys/cells.hpp"

namespace gpusort {

/// How many records a host thread prefetches at a time.
inline constexpr u32 kPrefetchRecords = 64;

/// Records by their number.
struct RecordTable {
  RecordFormat format;
  const u8* data = nullptr;
  const u64* starts = nullptr;  ///< One more than there are records. Null for a fixed size.
  u32 count = 0;
  u64 counted_bytes = 0;      ///< Records that start before this have a count in front.
  u32 tag_bytes = 0;          ///< What each record has in front for its tag.
  const u64* tags = nullptr;  ///< The tags, if there are any and they are not in front.

  [[nodiscard]] GPUSORT_HD u64 start(u32 record) const {
    return format.is_fixed() ? u64{record} * (format.fixed_size + tag_bytes) : starts[record];
  }

  /// The record without its terminator and its tag.
  [[nodiscard]] GPUSORT_HD ByteView stored(u32 record) const {
    const u64 begin = start(record) + tag_bytes;
    return {data + begin, static_cast<u32>(start(record + 1) - begin) - format.trailer_size()};
  }

  /// The record without its terminator and without any count in front.
  [[nodiscard]] GPUSORT_HD ByteView content(u32 record) const {
    return has_count(record) ? format.count_style().skip(stored(record)) : stored(record);
  }

  [[nodiscard]] GPUSORT_HD bool has_count(u32 record) const {
    return counted_bytes != 0 && start(record) < counted_bytes;
  }

  /// Whether the record is a row of CSV that is left out.
  [[nodiscard]] GPUSORT_HD bool is_blank(u32 record) const {
    return format.drops_blank_rows() && is_blank_row(stored(record), format.delimiter);
  }

  /// The last record before `record` that is not blank, or `record` itself if there is none.
  [[nodiscard]] GPUSORT_HD u32 filled_before(u32 record) const {
    for (u32 before = record; before-- > 0;) {
      if (!is_blank(before)) return before;
    }
    return record;
  }

  [[nodiscard]] GPUSORT_HD u64 tag(u32 record) const {
    return tag_bytes == 0 ? tags[record]
                          : load_little_endian(data + start(record) + tag_bytes - kTagBytes);
  }

  /// How many lines of the input the record stands for.
  [[nodiscard]] GPUSORT_HD u64 count_of(u32 record) const {
    return has_count(record) ? format.count_style().read(stored(record)) : 1;
  }
};

/// What the encoder has met in a batch's records.
struct KeyRemarks {
  /// The first record with a value of the wrong type. Out of range if there is none.
  u32 first_bad = ~u32{0};
  u32 first_odd = ~u32{0};  ///< Likewise, for a value that is worth a note.
  u64 found_parts = 0;      ///< As in KeyMeasure, for any record.
};

/// Keys by their record's number.
struct KeyTable {
  RecordTable records;
  KeySpec spec;
  const u8* encoded = nullptr;
  const u64* encoded_starts = nullptr;  ///< Null unless the sizes of encoded keys vary.
  KeyRemarks remarks;
  /// The most bytes of a key's encoded part that are the key of its group, or one of GroupRule's
  /// constants.
  u32 group_bytes = GroupRule::kWholeKey;
  u32* group_sizes = nullptr;  ///< Where that size varies, the size for each record.

  [[nodiscard]] GPUSORT_HD u64 encoded_start(u32 record) const {
    return encoded_starts != nullptr ? encoded_starts[record] : u64{record} * spec.encoded_size;
  }

  [[nodiscard]] GPUSORT_HD ByteView encoded_part(u32 record) const {
    const u64 begin = encoded_start(record);
    return {encoded + begin, static_cast<u32>(encoded_start(record + 1) - begin)};
  }

  GPUSORT_HD KeyView operator[](u32 record) const {
    if (spec.slice.size == 0) return {encoded_part(record), {}};
    return spec.key(encoded_part(record), records.content(record));
  }

  /// The start of the record's key that all records of its group have.
  [[nodiscard]] GPUSORT_HD KeyView group(u32 record) const {
    if (group_bytes == GroupRule::kWholeKey) return (*this)[record];
    if (group_bytes == GroupRule::kStatedSize) {
      const ByteView key = (*this)[record].slice;
      return {{}, key.slice(0, static_cast<u32>(load_little_endian(key.data + key.size)))};
    }
    const ByteView part = encoded_part(record);
    const u32 size = group_sizes != nullptr ? group_sizes[record] : min_of(group_bytes, part.size);
    return {part.slice(0, size), {}};
  }

  [[nodiscard]] GPUSORT_HD int compare_groups(u32 a, u32 b) const {
    return a == b ? 0 : compare_keys(group(a), group(b));
  }

  /// On the host, starts to fetch the keys of the records that `numbers` lists, at `depth`. Each
  /// key costs two cache misses: its table entries, then its bytes. Prefetching many keys together
  /// overlaps the misses.
  GPUSORT_HD void prefetch_keys([[maybe_unused]] const u32* numbers, [[maybe_unused]] u32 count,
                                [[maybe_unused]] u32 depth) const {
#ifndef __CUDA_ARCH__
    for (u32 i = 0; i < count; ++i) {
      if (records.starts != nullptr && spec.slice.size > 0) prefetch(records.starts + numbers[i]);
      if (encoded_starts != nullptr) prefetch(encoded_starts + numbers[i]);
    }
    for (u32 i = 0; i < count; ++i) {
      const ByteView part = encoded_part(numbers[i]);
      if (spec.slice.size == 0) {
        prefetch(part.data + min_of(depth, part.size));
        prefetch(part.data + min_of(depth + 32, part.size));
        continue;
      }
      const u8* bytes = depth < part.size ? part.data + depth
                                          : records.data + records.start(numbers[i]) +
                                                spec.slice.offset + (depth - part.size);
      prefetch(bytes);
      prefetch(bytes + 32);
    }
#endif
  }

  /// Likewise, for the keys of their groups.
  GPUSORT_HD void prefetch_groups(const u32* numbers, u32 count) const {
#ifndef __CUDA_ARCH__
    for (u32 i = 0; group_sizes != nullptr && i < count; ++i) prefetch(group_sizes + numbers[i]);
#endif
    prefetch_keys(numbers, count, 0);
  }

  /// Whether keys that agree before `depth` are known to be equal.
  [[nodiscard]] GPUSORT_HD bool ends_by(u32 depth) const { return spec.key_size() <= depth; }
};

/// What a result has in front of each record. A number takes the record's place.
enum class Front : u8 { kNone, kCount, kTag, kBinaryNumber, kDecimalNumber };

/// The result of a sort or a merge, by rank. The records have not moved.
struct SortedTable {
  RecordTable records;
  const u32* order = nullptr;  ///< The number of the record of each rank.
  /// Unless there is a `stride`: the offset of each record in `records.data`.
  const u64* sources = nullptr;
  /// Likewise: the offset of each in the result, then the result's size.
  const u64* targets = nullptr;
  /// Prefix sums of the counts that go in front of records, or null.
  const u64* counts_before = nullptr;
  u32 count = 0;
  Front front = Front::kNone;
  u32 stride = 0;  ///< The size of every record in the result, or 0 if that varies.

  [[nodiscard]] GPUSORT_HD u64 count_at(u32 rank) const {
    return counts_before[rank + 1] - counts_before[rank];
  }

  [[nodiscard]] GPUSORT_HD const u8* source(u32 rank) const {
    return records.data +
           (targets != nullptr ? sources[rank] : records.start(order[rank]) + records.tag_bytes);
  }

  [[nodiscard]] GPUSORT_HD u64 target(u32 rank) const {
    return targets != nullptr ? targets[rank] : u64{rank} * stride;
  }

  /// The rank after the last record in the group of `rank`.
  [[nodiscard]] GPUSORT_HD u32 group_end(const KeyTable& keys, u32 rank) const {
    return partition_point(rank + 1, count, [&](u32 later) {
      return keys.compare_groups(order[rank], order[later]) == 0;
    });
  }

  /// The rank of the record that holds the result's byte `offset`.
  [[nodiscard]] GPUSORT_HD u32 rank_at(u64 offset) const {
    if (targets == nullptr) return static_cast<u32>(offset / stride);
    return partition_point<u32>(1, count + 1, [&](u32 rank) { return targets[rank] <= offset; }) -
           1;
  }
};

}  // namespace gpusort
