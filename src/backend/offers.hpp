// One round of a merge of inputs that have no index, and may be out of order.
//
// The result is that of a loser tree, which always takes the least of the inputs' next records. A
// record that is less than one before it in its input is taken at once. So the order is that of a
// stable sort by each record's *peak*: the greatest key of its input up to that record.
#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "backend/tiles.hpp"

namespace gpusort {

/// The offers of a load, by record numbers, in the backend's memory.
struct OfferTable {
  u32 count;
  const Offer* offers;
  const u32* starts;  ///< Each offer's first record, then the end. At most one record precedes.
  u32* stops;         ///< The first record that is not taken from each offer.

  /// The first record of the offer that holds `record`, or 0 for a record in front of all.
  [[nodiscard]] GPUSORT_HD u32 start_before(u32 record) const {
    const u32 after = partition_point<u32>(0, count, [&](u32 i) { return starts[i] <= record; });
    return after == 0 ? 0 : starts[after - 1];
  }
};

template <class E>
OfferTable locate_offers(E& executor, const RecordTable& records, std::span<const Offer> list) {
  const auto count = static_cast<u32>(list.size());
  const Offer* offers = stash(executor, list.data(), count);
  u32* starts = executor.workspace().template take<u32>(count + 1);
  executor.for_each(count + 1, [=] GPUSORT_HD(u64 i) {
    starts[i] = partition_point<u32>(0, records.count, [&](u32 record) {
      return i == count || records.start(record) < offers[i].begin;
    });
  });
  return {count, offers, starts, executor.workspace().template take<u32>(count)};
}

/// Whether every record is its own peak, and none is blank.
template <class E>
bool are_offers_in_order(E& executor, const KeyTable& keys, const OfferTable& table) {
  const Arena::Scope scope(executor.workspace());
  const u64 zero = 0;
  u64* has_fault = stash(executor, &zero, 1);
  executor.for_each(keys.records.count, [=] GPUSORT_HD(u64 i) {
    const auto record = static_cast<u32>(i);
    const bool descends = record > 0 && compare_keys(keys[record - 1], keys[record]) > 0;
    if (keys.records.is_blank(record) || (descends && table.start_before(record) != record))
      atomic_set(has_fault, 1);
  });
  executor.for_each(table.count, [=] GPUSORT_HD(u64 i) {
    if (table.starts[0] > 0 && compare_keys(keys[0], keys[table.starts[i]]) > 0)
      atomic_set(has_fault, 1);
  });
  return fetch(executor, has_fault) == 0;
}

/// For offers in order: stops each at the least of the last records that have more behind them.
/// Returns the segments to merge.
template <class E>
std::vector<Segment> stop_offers(E& executor, const KeyTable& keys, const OfferTable& table) {
  constexpr u32 kNoCut = ~u32{0};
  const Arena::Scope scope(executor.workspace());
  u32* cut = stash(executor, &kNoCut, 1);
  executor.for_each(1, [=] GPUSORT_HD(u64) {
    for (u32 i = 0; i < table.count; ++i) {
      const u32 last = table.starts[i + 1] - 1;
      if (!table.offers[i].is_last && (*cut == kNoCut || record_before(keys, last, *cut)))
        *cut = last;
    }
  });
  executor.for_each(table.count, [=] GPUSORT_HD(u64 i) {
    table.stops[i] = partition_point(table.starts[i], table.starts[i + 1], [&](u32 record) {
      return *cut == kNoCut || !record_before(keys, *cut, record);
    });
  });

  const std::vector<u32> starts = fetch_all(executor, table.starts, table.count + 1);
  const std::vector<u32> stops = fetch_all(executor, table.stops, table.count);
  std::vector<Segment> segments;
  const auto add = [&](u32 begin, u32 end) {
    if (begin < end) segments.push_back({begin, end, total_records(segments)});
  };
  add(0, starts[0]);
  for (u32 i = 0; i < table.count; ++i) add(starts[i], stops[i]);
  return segments;
}

/// Replaces each of the `count` values by the greatest in its offer so far.
template <class E>
void take_running_maxima(E& executor, const OfferTable& table, u32* values, u32 count) {
  constexpr u32 kChunk = 256;
  const u64 chunks = ceil_div(count, kChunk);
  const auto scan_chunk = [=] GPUSORT_HD(u64 chunk) {
    const auto begin = static_cast<u32>(chunk * kChunk);
    for (u32 i = begin + 1; i < min_of(begin + kChunk, count); ++i) {
      if (values[i] < values[i - 1] && table.start_before(i) != i) values[i] = values[i - 1];
    }
  };
  executor.for_each(chunks, scan_chunk, kRecordGrain / kChunk);
  // The last value of each chunk gets its final maximum first, and then passes it on to the next.
  executor.for_each(table.count, [=] GPUSORT_HD(u64 offer) {
    const u32 begin = table.starts[offer];
    for (u32 i = begin - begin % kChunk + 2 * kChunk - 1; i < table.starts[offer + 1]; i += kChunk)
      values[i] = max_of(values[i], values[i - kChunk]);
  });
  executor.for_each(count, [=] GPUSORT_HD(u64 i) {
    const auto begin = static_cast<u32>(i - i % kChunk);
    if (i % kChunk != kChunk - 1 && table.start_before(static_cast<u32>(i)) < begin)
      values[i] = max_of(values[i], values[begin - 1]);
  });
}

/// Returns each record's peak, as 1 more than its rank in `order`. Blank rows raise no peak, and a
/// record in front of the offers has the peak 0.
template <class E>
u32* find_peaks(E& executor, const RecordTable& records, const OfferTable& table,
                const u32* order) {
  u32* peaks = executor.workspace().template take<u32>(records.count);
  executor.for_each(records.count, [=] GPUSORT_HD(u64 rank) {
    const u32 record = order[rank];
    const bool is_lowest = record < table.starts[0] || records.is_blank(record);
    peaks[record] = is_lowest ? 0 : static_cast<u32>(rank) + 1;
  });
  take_running_maxima(executor, table, peaks, records.count);
  return peaks;
}

/// For offers in any order. It takes all records sorted in `order`, stops the offers, and replaces
/// `order` by what is taken, without blank rows. Returns how many records that is.
template <class E>
u32 order_by_peaks(E& executor, const RecordTable& records, const OfferTable& table, u32* order) {
  const Arena::Scope scope(executor.workspace());
  const u32 count = records.count;
  const u32* peaks = find_peaks(executor, records, table, order);
  u32* cut = stash(executor, &count, 1);
  executor.for_each(table.count, [=] GPUSORT_HD(u64 i) {
    if (!table.offers[i].is_last) atomic_min(cut, peaks[table.starts[i + 1] - 1]);
  });
  executor.for_each(table.count, [=] GPUSORT_HD(u64 i) {
    table.stops[i] = partition_point(table.starts[i], table.starts[i + 1],
                                     [&](u32 record) { return peaks[record] <= *cut; });
  });

  // The records that share a peak lie side by side, and the first of them has that key.
  const u64* filled_before = running_sums(executor, count, [=] GPUSORT_HD(u64 record) -> u64 {
    return records.is_blank(static_cast<u32>(record)) ? 0 : 1;
  });
  u64* places = executor.workspace().template take<u64>(u64{count} + 2);
  executor.for_each(u64{count} + 2,
                    [=] GPUSORT_HD(u64 peak) { places[peak] = peak == 0 ? table.starts[0] : 0; });
  executor.for_each(count, [=] GPUSORT_HD(u64 record) {
    const u32 peak = peaks[record];
    if (peak > 0 && (record + 1 == count || peaks[record + 1] != peak))
      places[peak] = filled_before[record + 1] - filled_before[order[peak - 1]];
  });
  executor.exclusive_sum(places, u64{count} + 2);

  u32* merged = executor.workspace().template take<u32>(count);
  executor.for_each(count, [=] GPUSORT_HD(u64 record) {
    if (filled_before[record + 1] == filled_before[record]) return;
    const u32 peak = peaks[record];
    const u64 behind = peak == 0 ? 0 : filled_before[record] - filled_before[order[peak - 1]];
    merged[places[peak] + behind] = static_cast<u32>(record);
  });
  const auto taken = static_cast<u32>(fetch(executor, places + fetch(executor, cut) + 1));
  executor.for_each(taken, [=] GPUSORT_HD(u64 rank) { order[rank] = merged[rank]; });
  return taken;
}

/// See MergedOffers::taken.
template <class E>
std::vector<Position> measure_taken(E& executor, const RecordTable& records,
                                    const OfferTable& table) {
  const Arena::Scope scope(executor.workspace());
  auto* taken = executor.workspace().template take<Position>(table.count);
  executor.for_each(table.count, [=] GPUSORT_HD(u64 i) {
    taken[i] = {records.start(table.stops[i]) - table.offers[i].begin,
                table.stops[i] - table.starts[i]};
  });
  return fetch_all(executor, taken, table.count);
}

}  // namespace gpusort
