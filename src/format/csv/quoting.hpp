// Which bytes of CSV lie within quotes. Counting quotes cannot tell, as one within a cell is data.
#pragma once

#include "format/schema.hpp"

namespace gpusort {

/// The scanner's state. Only a quote changes it: `after_quote` looks at the bytes before the quote,
/// so other bytes need no state.
enum class Quoting : u8 { kOutside, kInside, kClosed };
inline constexpr u32 kQuotingStates = 3;

/// Reads CSV that starts with a row at `data`.
struct QuoteScanner {
  RecordFormat format;
  const u8* data;

  /// Whether an odd number of escapes stands before `place`.
  [[nodiscard]] GPUSORT_HD bool is_escaped(u64 place) const {
    if (format.escape == 0) return false;
    u64 first = place;
    while (first > 0 && data[first - 1] == format.escape) --first;
    return (place - first) % 2 == 1;
  }

  /// As `is_escaped`, for a place outside quotes.
  [[nodiscard]] GPUSORT_HD bool is_escaped_outside(u64 place) const {
    return format.escapes_all && is_escaped(place);
  }

  /// Returns a bit for each quote, of the 64 or fewer bytes from `at` up to `end`.
  [[nodiscard]] GPUSORT_HD u64 quotes(u64 at, u64 end) const {
    return format.quote != 0 ? match_bytes(data + at, end - at, format.quote) : 0;
  }

  /// The state after the quote at `place`.
  [[nodiscard]] GPUSORT_HD Quoting after_quote(Quoting state, u64 place) const {
    if (state == Quoting::kInside) return is_escaped(place) ? state : Quoting::kClosed;
    if (state == Quoting::kClosed && place > 0 && data[place - 1] == format.quote)
      return Quoting::kInside;
    while (format.skips_spaces && place > 0 && data[place - 1] == ' ') --place;
    const bool starts_cell =
        place == 0 ||
        ((data[place - 1] == format.delimiter || data[place - 1] == format.terminator) &&
         !is_escaped_outside(place - 1));
    return starts_cell ? Quoting::kInside : Quoting::kOutside;
  }

  /// As `quotes`, for the terminators that end a row. It moves `state` past those bytes.
  GPUSORT_HD u64 row_ends(u64 at, u64 end, Quoting& state) const {
    u64 inside = state == Quoting::kInside ? ~u64{0} : 0;
    for (u64 rest = quotes(at, end); rest != 0; rest &= rest - 1) {
      const u32 bit = trailing_zeros(rest);
      const bool was_inside = state == Quoting::kInside;
      state = after_quote(state, at + bit);
      if (was_inside != (state == Quoting::kInside)) inside ^= ~u64{0} << bit;
    }
    u64 ends = match_bytes(data + at, end - at, format.terminator) & ~inside;
    for (u64 rest = format.escapes_all ? ends : 0; rest != 0; rest &= rest - 1) {
      if (is_escaped(at + trailing_zeros(rest))) ends ^= u64{1} << trailing_zeros(rest);
    }
    return ends;
  }

  [[nodiscard]] GPUSORT_HD Quoting after(Quoting state, u64 begin, u64 end) const {
    for (; begin < end; begin += 64) row_ends(begin, end, state);
    return state;
  }
};

}  // namespace gpusort
