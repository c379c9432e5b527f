// The first step of a batch: where its records begin and end.
#pragma once

#include <algorithm>

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "backend/scan_quoting.hpp"
#include "keys/row_fault.hpp"

namespace gpusort {

/// Finds the ends of records in the chunks of a load.
template <u64 kChunkBytes>
struct EndFinder {
  static constexpr u64 kGrain = 16;

  QuoteScanner scanner;
  u64 size;
  /// The QuotingMap of all bytes before each chunk. Null except for CSV.
  const QuotingMap* quoting;

  [[nodiscard]] u64 chunks() const { return ceil_div(size, kChunkBytes); }

  [[nodiscard]] GPUSORT_HD u64 count_ends(u64 chunk) const {
    u64 count = 0;
    scan(chunk, [&](u64 /*at*/, u64 ends) { count += count_ones(ends); });
    return count;
  }

  template <class Visit>
  GPUSORT_HD void for_each_end(u64 chunk, const Visit& visit) const {
    scan(chunk, [&](u64 at, u64 ends) {
      for (; ends != 0; ends &= ends - 1) visit(at + trailing_zeros(ends) + 1);
    });
  }

  /// Calls `visit(at, ends)` for each 64 bytes of a chunk, where `ends` has a bit set for the last
  /// byte of each record.
  template <class Visit>
  GPUSORT_HD void scan(u64 chunk, const Visit& visit) const {
    Quoting state = quoting != nullptr ? quoting[chunk](Quoting::kOutside) : Quoting::kOutside;
    for (u64 at = chunk * kChunkBytes; at < min_of(size, (chunk + 1) * kChunkBytes); at += 64) {
      visit(at, quoting != nullptr
                    ? scanner.row_ends(at, size, state)
                    : match_bytes(scanner.data + at, size - at, scanner.format.terminator));
    }
  }
};

/// As EndFinder, for key-value records. A chunk is the range between two anchors of a load.
struct KeyValueWalker {
  static constexpr u64 kGrain = 64;

  const u8* data;
  u64 size;
  const u64* anchors;
  u64 anchor_count;

  [[nodiscard]] u64 chunks() const { return anchor_count; }

  [[nodiscard]] GPUSORT_HD u64 count_ends(u64 chunk) const {
    u64 count = 0;
    for_each_end(chunk, [&](u64 /*end*/) { ++count; });
    return count;
  }

  template <class Visit>
  GPUSORT_HD void for_each_end(u64 chunk, const Visit& visit) const {
    const u64 end = chunk + 1 < anchor_count ? anchors[chunk + 1] : size;
    for (u64 at = anchors[chunk]; at + kKeyValueHeaderBytes <= end;) {
      at += key_value_size(load_little_endian(data + at));
      prefetch_key_values(data + min_of(at, size));
      if (at <= size) visit(at);
    }
  }
};

/// Counts ends in chunks, sums the counts, then has each chunk write its records' starts.
template <class E, class Finder>
RecordTable list_starts(E& executor, const Finder& finder, const RecordFormat& format,
                        const Load& load, u64 max_records) {
  const u64 chunks = finder.chunks();
  const u64* ends_before = running_sums(
      executor, chunks, [=] GPUSORT_HD(u64 chunk) { return finder.count_ends(chunk); },
      Finder::kGrain);
  const u64 count = std::min(fetch(executor, ends_before + chunks), max_records);

  u64* starts = executor.workspace().template take<u64>(count + 1);
  const auto locate_in_chunk = [=] GPUSORT_HD(u64 chunk) {
    if (chunk == 0) starts[0] = 0;
    u64 found = ends_before[chunk];
    if (found >= min_of(ends_before[chunk + 1], count)) return;
    finder.for_each_end(chunk, [&](u64 end) {
      if (found < count) starts[++found] = end;
    });
  };
  executor.for_each(chunks, locate_in_chunk, Finder::kGrain);
  return {format,
          load.data,
          starts,
          static_cast<u32>(count),
          load.counted_bytes,
          load.is_tagged ? tag_front_bytes(false) : 0};
}

template <class E>
RecordTable find_varying_records(E& executor, const RecordFormat& format, const Load& load,
                                 u64 max_records) {
  if (format.states_size() || load.is_tagged) {
    const u64 anchors = load.anchors.size();
    const KeyValueWalker walker{load.data, load.size, stash(executor, load.anchors.data(), anchors),
                                anchors};
    return list_starts(executor, walker, format, load, max_records);
  }
  const QuoteScanner scanner{format, load.data};
  const EndFinder<E::kScanBytes> finder{
      scanner, load.size,
      format.has_quotes() ? scan_quoting(executor, scanner, load.size) : nullptr};
  return list_starts(executor, finder, format, load, max_records);
}

[[nodiscard]] inline RecordTable find_fixed_records(const RecordFormat& format, const Load& load,
                                                    u64 max_records) {
  RecordTable records{
      .format = format, .data = load.data, .tag_bytes = load.is_tagged ? kTagBytes : 0};
  records.count = static_cast<u32>(std::min(load.size / records.start(1), max_records));
  return records;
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
  const TextSyntax syntax = records.format.syntax();
  u32* first_long = stash(executor, &records.count, 1);
  executor.for_each(records.count, [=] GPUSORT_HD(u64 i) {
    const ByteView content = records.content(u32(i));
    if (content.size + records.format.trailer_size() <= limit) return;
    // Rows that a stray quote has joined are refused for that, as a bad value.
    if (!records.format.has_quotes() || find_row_fault(content, syntax) != RowFault::kStrayQuote)
      atomic_min(first_long, u32(i));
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
  RecordTable records = format.is_fixed()
                            ? find_fixed_records(format, load, max_records)
                            : find_varying_records(executor, format, load, max_records);
  if (load.size > load.max_bytes && records.count > 1) {
    const u64 max_bytes = load.max_bytes;
    records.count = search(executor, 1, records.count, [=] GPUSORT_HD(u32 record) {
      return records.start(record + 1) <= max_bytes;
    });
  }
  return records;
}

}  // namespace gpusort
