// Which bytes of CSV lie within quotes. Counting quotes cannot tell, as one within a cell is data.
#pragma once

#include "format/schema.hpp"

namespace gpusort {

/// The scanner's state. Only a quote changes it: `after_quote` looks at the byte before the quote,
/// so other bytes need no state.
enum class Quoting : u8 { kOutside, kInside, kClosed };
inline constexpr u32 kQuotingStates = 3;

/// Reads CSV that starts with a row at `data`.
struct QuoteScanner {
  RecordFormat format;
  const u8* data;

  /// The state after the quote at `place`.
  [[nodiscard]] GPUSORT_HD Quoting after_quote(Quoting state, u64 place) const {
    if (state == Quoting::kInside) return Quoting::kClosed;
    if (state == Quoting::kClosed && place > 0 && data[place - 1] == '"') return Quoting::kInside;
    while (format.skips_spaces && place > 0 && data[place - 1] == ' ') --place;
    const bool starts_cell =
        place == 0 || data[place - 1] == format.delimiter || data[place - 1] == format.terminator;
    return starts_cell ? Quoting::kInside : Quoting::kOutside;
  }

  /// Returns a bit for each byte within quotes, of the 64 or fewer from `at` up to `end`, and moves
  /// `state` past them.
  GPUSORT_HD u64 quoted_bytes(u64 at, u64 end, Quoting& state) const {
    u64 inside = state == Quoting::kInside ? ~u64{0} : 0;
    for (u64 quotes = match_bytes(data + at, end - at, '"'); quotes != 0; quotes &= quotes - 1) {
      const u32 bit = trailing_zeros(quotes);
      const bool was_inside = state == Quoting::kInside;
      state = after_quote(state, at + bit);
      if (was_inside != (state == Quoting::kInside)) inside ^= ~u64{0} << bit;
    }
    return inside;
  }

  [[nodiscard]] GPUSORT_HD Quoting after(Quoting state, u64 begin, u64 end) const {
    for (; begin < end; begin += 64) quoted_bytes(begin, end, state);
    return state;
  }
};

}  // namespace gpusort
