// The parser for dates in a format that the user states, in the letters of strptime.
#pragma once

#include <string>
#include <string_view>

#include "keys/calendar.hpp"
#include "keys/time_zone.hpp"

namespace gpusort {

/// Replaces shorthands such as %F, and drops flags such as that of %-d. Throws for an unknown
/// letter.
[[nodiscard]] std::string expand_date_format(std::string_view format);

class DateFormatReader {
 public:
  GPUSORT_HD explicit DateFormatReader(ByteView text) : in_{text} {}

  /// `format` comes from `expand_date_format`.
  GPUSORT_HD GPUSORT_NOINLINE CellDate read(ByteView format) {
    for (u32 i = 0; i < format.size; ++i) {
      if (is_blank(format[i])) {
        in_.take_spaces();
      } else if (format[i] == '%' ? !read_part(format[++i])
                                  : !in_.take(static_cast<char>(format[i]))) {
        return {};
      }
    }
    if (half_of_day_ != 0) hour_ = hour_ % 12 + (half_of_day_ == 2 ? 12 : 0);
    if (century_ != 0) day_.year = 100 * century_ + day_.year % 100;
    date_.seconds +=
        (day_.number() + days_into_year()) * kDaySeconds + (hour_ * 60 + minute_) * 60 + second_;
    date_.is_valid = in_.at_end() && day_.is_valid();
    return date_;
  }

 private:
  GPUSORT_HD bool read_part(u8 letter) {
    has_month_or_day_ =
        has_month_or_day_ || letter == 'm' || letter == 'b' || letter == 'd' || letter == 's';
    switch (letter) {
      case 'Y': return take(4, 0, 9999, day_.year);
      case 'C': return take(2, 0, 99, century_);
      case 'y':
        if (!take(2, 0, 99, day_.year)) return false;
        date_.short_year = day_.year = full_year(day_.year);
        return true;
      case 'm': return take(2, 1, 12, day_.month);
      case 'b': return (day_.month = take_month_name(in_)) != 0;
      case 'd': return take(2, 1, 31, day_.day);
      case 'j': return take(3, 1, 366, day_of_year_);
      case 'U':
      case 'V':
      case 'W': week_letter_ = letter; return take(2, 0, 53, week_);
      case 'a': return (weekday_ = take_weekday_name(in_)) != 0;
      case 'u': return take(1, 0, 7, weekday_);
      case 'H': return take(2, 0, 47, hour_);
      case 'I': return take(2, 1, 12, hour_);
      case 'p': return (half_of_day_ = in_.take_one_of("AM PM ")) != 0;
      case 'M': return take(2, 0, 59, minute_);
      case 'S': return take(2, 0, 61, second_);
      case 'f': date_.fraction = take_fraction(in_); return true;
      case 's': return read_unix_time();
      case 'z': return read_zone();
      default: return in_.take('%');
    }
  }

  GPUSORT_HD bool take(u32 digits, u32 least, u32 most, u32& value) {
    in_.take_spaces();
    return in_.take_number(1, digits, value) && value >= least && value <= most;
  }

  GPUSORT_HD bool read_unix_time() {
    const bool is_before = in_.take('-');
    const u32 digits = in_.digits_ahead();
    if (digits == 0 || digits > (is_before ? 10U : 11U)) return false;
    const u64 seconds = in_.take_digits(digits);
    date_.seconds += is_before ? 0 - seconds : seconds;
    day_.year = 1970;
    return true;
  }

  /// A format may have both a name and an offset, which say the same.
  GPUSORT_HD bool read_zone() {
    const TimeZone zone = take_time_zone(in_);
    if (!has_zone_) date_.seconds -= std::int64_t{zone.east_minutes} * 60;
    has_zone_ = zone.east_minutes != 0;
    return zone.is_valid;
  }

  /// For a format with no month or day: the days from 1 January, which may be negative.
  [[nodiscard]] GPUSORT_HD std::int64_t days_into_year() const {
    if (has_month_or_day_) return 0;
    if (day_of_year_ > 0) return day_of_year_ - 1;
    if (week_letter_ == 0) return weekday_ == kNoWeekday ? 0 : (weekday_ + 6) % 7;
    const u32 first_weekday = week_letter_ == 'U' ? 0 : 1;
    std::int64_t week_1 = (7 + first_weekday - day_.weekday()) % 7;
    if (week_letter_ == 'V' && week_1 > 3) week_1 -= 7;  // Its week 1 holds 4 January.
    const u32 days = weekday_ == kNoWeekday ? 0 : (7 + weekday_ - first_weekday) % 7;
    return week_1 + 7 * (std::int64_t{week_} - 1) + days;
  }

  static constexpr u32 kNoWeekday = 8;

  TextReader in_;
  CellDate date_{.is_new_spelling = true};
  Day day_;
  u32 century_ = 0;
  u32 day_of_year_ = 0;
  u8 week_letter_ = 0;
  u32 week_ = 0;
  u32 weekday_ = kNoWeekday;
  u32 hour_ = 0;
  u32 half_of_day_ = 0;
  u32 minute_ = 0;
  u32 second_ = 0;
  bool has_zone_ = false;
  bool has_month_or_day_ = false;
};

}  // namespace gpusort
