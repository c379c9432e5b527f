// The quoting state at the start of each chunk of CSV, by a parallel scan.
#pragma once

#include "backend/executor.hpp"
#include "format/csv/quoting.hpp"

namespace gpusort {

/// The transition function of a range of bytes: for each quoting state before the range, the state
/// after it, in two bits. Such maps compose, which is all that a scan needs.
struct QuotingMap {
  u8 results = 0b10'01'00;

  GPUSORT_HD Quoting operator()(Quoting state) const {
    return static_cast<Quoting>(results >> 2 * static_cast<u32>(state) & 3);
  }

  template <class Function>
  GPUSORT_HD static QuotingMap of(const Function& function) {
    u32 results = 0;
    for (u32 state = 0; state < kQuotingStates; ++state) {
      results |= static_cast<u32>(function(static_cast<Quoting>(state))) << 2 * state;
    }
    return {static_cast<u8>(results)};
  }

  [[nodiscard]] GPUSORT_HD QuotingMap then(QuotingMap next) const {
    return of([&](Quoting state) { return next((*this)(state)); });
  }
};

/// Replaces each of `count` maps by the composition of all before it.
template <class E>
void compose_earlier(E& executor, QuotingMap* maps, u64 count) {
  constexpr u64 kGroup = 128;
  const Arena::Scope scope(executor.workspace());
  const u64 groups = ceil_div(count, kGroup);
  auto* totals = executor.workspace().template take<QuotingMap>(groups);
  executor.for_each(groups, [=] GPUSORT_HD(u64 group) {
    QuotingMap total;
    for (u64 i = group * kGroup; i < min_of(count, (group + 1) * kGroup); ++i) {
      const QuotingMap own = maps[i];
      maps[i] = total;
      total = total.then(own);
    }
    totals[group] = total;
  });
  if (groups <= 1) return;
  compose_earlier(executor, totals, groups);
  executor.for_each(count, [=] GPUSORT_HD(u64 i) { maps[i] = totals[i / kGroup].then(maps[i]); });
}

/// Returns, in the workspace, the map of all bytes before each chunk of `E::kScanBytes`.
template <class E>
const QuotingMap* scan_quoting(E& executor, const QuoteScanner& scanner, u64 size) {
  constexpr u64 kChunk = E::kScanBytes;
  const u64 chunks = ceil_div(size, kChunk);
  auto* maps = executor.workspace().template take<QuotingMap>(chunks);
  const auto map_chunk = [=] GPUSORT_HD(u64 chunk) {
    QuotingMap map;
    for (u64 at = chunk * kChunk; at < min_of(size, (chunk + 1) * kChunk); at += 64) {
      u64 quotes = scanner.quotes(at, size);
      for (; quotes != 0; quotes &= quotes - 1) {
        const u64 place = at + trailing_zeros(quotes);
        map = QuotingMap::of([&](Quoting state) { return scanner.after_quote(map(state), place); });
      }
    }
    maps[chunk] = map;
  };
  executor.for_each(chunks, map_chunk, 16);
  compose_earlier(executor, maps, chunks);
  return maps;
}

}  // namespace gpusort
