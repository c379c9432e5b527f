// Moments in the Gregorian calendar, and the English names of their parts.
#pragma once

#include "keys/decimal.hpp"
#include "keys/key_spec.hpp"
#include "keys/text_reader.hpp"

namespace gpusort {

inline constexpr u32 kDaySeconds = 24 * 60 * 60;

struct CellDate {
  bool is_valid = false;
  CellKind kind = CellKind::kDate;
  bool has_order = false;  ///< Whether day and month are numbers that could change places.
  bool is_dotted = false;  ///< Whether it is like 03.02.2024, which has the day first by custom.
  /// Whether release 0.1 read it otherwise. Every spelling that is added must set this, or runs
  /// that 0.1 has stored would be merged by other keys than they were sorted by.
  bool is_new_spelling = false;
  u32 short_year = 0;  ///< The year, if two digits stood for it.
  u64 seconds = 0;     ///< In UTC. A time without an offset is taken as UTC.
  ByteView fraction;   ///< The digits after the seconds, without trailing zeros.
};

/// A day without a year lies in the year 0, which is a leap year.
struct Day {
  u32 year = 0;
  u32 month = 1;
  u32 day = 1;

  [[nodiscard]] GPUSORT_HD bool is_valid() const {
    const bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const u32 days = month == 2 ? (is_leap ? 29 : 28) : 30 + (month + month / 8) % 2;
    return month >= 1 && month <= 12 && day >= 1 && day <= days;
  }

  /// Counts in years that start in March, so that a leap day comes last.
  [[nodiscard]] GPUSORT_HD u64 number() const {
    const u64 years = year + 400 - (month < 3 ? 1 : 0);
    const u32 days_before_month = (153 * ((month + 9) % 12) + 2) / 5;
    return 365 * years + years / 4 - years / 100 + years / 400 + days_before_month + day;
  }

  /// From 0 for Sunday.
  [[nodiscard]] GPUSORT_HD u32 weekday() const { return static_cast<u32>((number() + 2) % 7); }
};

/// Two digits stand for 1969 to 2068, as in POSIX.
GPUSORT_HD inline u32 full_year(u32 two_digits) {
  return two_digits + (two_digits < 69 ? 2000 : 1900);
}

/// Takes three or more leading letters of one of the space-terminated `names`. Returns that name's
/// number, from 1, or 0 if none matches.
GPUSORT_HD inline u32 take_name(TextReader& in, const char* names) {
  if (!is_letter(in.peek())) return 0;
  for (u32 number = 1; *names != 0; ++number, ++names) {
    TextReader ahead = in;
    for (; *names != ' ' && to_upper(ahead.peek()) == static_cast<u8>(*names); ++names) ++ahead.at;
    if (ahead.at - in.at >= 3) {
      in = ahead;
      return number;
    }
    while (*names != ' ') ++names;
  }
  return 0;
}

GPUSORT_HD inline u32 take_month_name(TextReader& in) {
  return take_name(
      in, "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER ");
}

GPUSORT_HD inline u32 take_weekday_name(TextReader& in) {
  return take_name(in, "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY ");
}

/// Takes the digits after the seconds' decimal mark.
GPUSORT_HD inline ByteView take_fraction(TextReader& in) {
  ByteView fraction = in.text.slice(in.at, skip_digits(in.text, in.at));
  in.at += fraction.size;
  while (fraction.size > 0 && fraction[fraction.size - 1] == '0') --fraction.size;
  return fraction;
}

template <class Output>
GPUSORT_HD void encode_cell_date(const CellDate& date, Output& out) {
  out.put(2 * date.seconds + (date.fraction.size > 0 ? 1 : 0), 5);
  put_digit_pairs(date.fraction, out);
}

}  // namespace gpusort
