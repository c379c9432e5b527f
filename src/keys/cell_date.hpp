// The parser for the usual spellings of dates and times in CSV cells.
#pragma once

#include "keys/calendar.hpp"
#include "keys/time_zone.hpp"

namespace gpusort {

class CellDateReader {
 public:
  /// For `short_date`, see CellField.
  GPUSORT_HD CellDateReader(ByteView text, bool day_first, Reading short_date)
      : in_{text}, day_first_(day_first), short_date_(short_date) {}

  GPUSORT_HD CellDate read() {
    // Web logs put it in brackets.
    if (in_.peek() == '[' && in_.text[in_.text.size - 1] == ']') {
      in_.text = in_.text.slice(1, in_.text.size - 1);
      date_.is_new_spelling = true;
    }
    if (!is_at_time() && take_weekday_name(in_) != 0) take_gap();
    const CellDateReader start = *this;
    if (is_at_time() ? !read_time_first() : !read_day_first()) {
      *this = start;
      date_.is_new_spelling = true;
      if (!read_short_date()) return {};
    }
    // A time alone lies in day 1, so that subtracting its offset cannot underflow.
    date_.seconds += (date_.kind == CellKind::kTime ? 1 : day_.number()) * kDaySeconds;
    date_.is_valid = day_.is_valid();
    return date_;
  }

 private:
  static constexpr u32 kMaxHourDigits = 6;

  [[nodiscard]] GPUSORT_HD bool is_at_time() const {
    const u32 end = in_.at + in_.digits_ahead();
    return end > in_.at && end - in_.at <= kMaxHourDigits && end < in_.text.size &&
           in_.text[end] == ':';
  }

  /// 14:05, or 14:05 3 Feb 2024
  GPUSORT_HD bool read_time_first() {
    const bool has_weekday = in_.at > 0;
    if (!read_time(/*is_alone=*/true)) return false;
    if (in_.at_end()) {
      date_.kind = CellKind::kTime;
      return !has_weekday;
    }
    date_.is_new_spelling = true;
    take_gap();
    if (in_.take_word("ON ")) in_.take_spaces();
    if (take_weekday_name(in_) != 0) take_gap();
    return read_day() && in_.at_end();
  }

  /// 3 Feb 2024, or 3 Feb 2024 14:05
  GPUSORT_HD bool read_day_first() { return read_day() && read_any_time() && in_.at_end(); }

  /// Feb 3, 3-Feb, Feb 3 14:05, Feb 3 14:05 2024, or Feb-24
  GPUSORT_HD bool read_short_date() {
    const bool has_number_first = is_digit(in_.peek());
    if (!has_number_first && !take_month()) return false;
    const u32 gap = in_.at;
    if (!has_number_first) take_gap();
    const bool has_apostrophe = in_.take('\'');
    const bool looks_like_year = has_apostrophe || (in_.at == gap + 1 && in_.text[gap] == '-');
    const u32 digits = in_.digits_ahead();
    // Without a gap it is rather a name, as the gene SEPT2 has.
    if ((!has_number_first && in_.at == gap) || !take_day()) return false;
    if (has_number_first && (!take_gap() || !take_month())) return false;

    const bool prefers_year =
        short_date_ == Reading::kUnsettled ? looks_like_year : short_date_ == Reading::kSecond;
    if (digits == 2 && in_.at_end() && (prefers_year || has_apostrophe || !day_.is_valid())) {
      date_.short_year = day_.year = full_year(day_.day);
      day_.day = 1;
      return true;
    }
    if (!read_any_time()) return false;
    if (in_.at_end()) {
      date_.kind = CellKind::kDayOfYear;
      return true;
    }
    in_.take_spaces();
    return in_.digits_ahead() == 4 && take_year() && read_zone() && in_.at_end();
  }

  GPUSORT_HD bool read_day() {
    const u32 digits = in_.digits_ahead();
    if (digits == 8) return take(4, day_.year) && take(2, day_.month) && take(2, day_.day);
    if (digits == 4) {
      take(4, day_.year);
      const char mark = take_mark();
      if (mark == 0 || !take_up_to_two(day_.month)) return mark != 0 && read_named_month_and_day();
      return (mark == '-' && in_.at_end()) || (in_.take(mark) && take_up_to_two(day_.day));
    }
    if (digits == 0) {  // Feb 3, 2024 or Feb 2024
      if (!take_month() || !take_gap()) return false;
      return (in_.digits_ahead() == 4 || (take_day() && take_gap())) && take_year();
    }
    if (!take_day()) return false;
    const u32 after_day = in_.at;
    take_gap();
    if (take_month()) {  // 3 Feb 2024, or 03FEB2024
      date_.is_new_spelling = !take_gap() || date_.is_new_spelling;
      return take_year();
    }
    in_.at = after_day;
    return read_month_and_year(digits);
  }

  /// After the year of 2024-Feb-03.
  GPUSORT_HD bool read_named_month_and_day() {
    date_.is_new_spelling = true;
    return take_month() && (in_.at_end() || (take_gap() && take_day()));
  }

  /// After the first number, of `digits`, in 03/02/2024 or 02/2024.
  GPUSORT_HD bool read_month_and_year(u32 digits) {
    const char mark = take_mark();
    if (mark != 0 && mark != '.' && in_.digits_ahead() == 4) {
      date_.is_new_spelling = true;
      day_ = {.month = day_.day};
      return take_year() && day_.year >= 1000 && in_.at_end();
    }
    in_.take_spaces();
    const bool is_padded = digits == 2 && in_.digits_ahead() == 2;
    if (mark == 0 || !take_up_to_two(day_.month) || !in_.take(mark)) return false;
    in_.take_spaces();
    date_.has_order = day_.day != day_.month;
    date_.is_dotted = mark == '.';
    if (!day_first_) day_ = {.month = day_.day, .day = day_.month};
    // 1.2.10 is rather a version.
    return (mark == '/' || is_padded || in_.digits_ahead() == 4) && take_year();
  }

  /// Reads the time after a day, if there is one.
  GPUSORT_HD bool read_any_time() {
    if (in_.at_end()) return true;
    if (!in_.take_word("T") && !take_gap()) {
      if (!in_.take(':') && !in_.take('_')) return false;
      date_.is_new_spelling = true;
    }
    if (in_.take_word("AT ") || in_.take_word("- ")) date_.is_new_spelling = true;
    return read_time(/*is_alone=*/false);
  }

  /// A time alone may be a duration, and one after a day may reach into the next day.
  GPUSORT_HD bool read_time(bool is_alone) {
    u32 hour = 0;
    u32 minute = 0;
    u32 second = 0;
    bool has_seconds = false;
    if (is_alone || in_.digits_ahead() <= 2) {
      date_.is_new_spelling = date_.is_new_spelling || in_.digits_ahead() > 2;
      if (!in_.take_number(1, kMaxHourDigits, hour)) return false;
      const char mark = in_.peek() == '.' ? '.' : ':';
      if (in_.take(mark) && !take(2, minute)) return false;
      has_seconds = in_.take(mark);
      if (has_seconds && !take(2, second)) return false;
    } else {
      if (!take(2, hour) || !take(2, minute)) return false;
      has_seconds = take(2, second);
    }
    if (has_seconds && (in_.take('.') || in_.take(','))) date_.fraction = take_fraction(in_);
    if (!read_half_of_day(hour)) return false;
    const u64 seconds = (u64{hour} * 60 + minute) * 60 + second;
    date_.seconds += seconds;
    date_.is_new_spelling = date_.is_new_spelling || seconds > kDaySeconds;
    return minute < 60 && second <= 60 && (is_alone || hour < 48) && read_zone();
  }

  GPUSORT_HD bool read_half_of_day(u32& hour) {
    if (!in_.take_word("\xE2\x80\xAF")) in_.take_spaces();  // U+202F, a narrow no-break space.
    const u32 half = in_.take_one_of("AM PM A.M. P.M. ");
    if (half == 0) return true;
    date_.is_new_spelling = date_.is_new_spelling || half > 2;
    const bool is_valid = hour >= 1 && hour <= 12;
    hour = hour % 12 + (half % 2 == 0 ? 12 : 0);
    return is_valid;
  }

  GPUSORT_HD bool read_zone() {
    in_.take_spaces();
    if (in_.take_word("- ")) {  // A day follows, and no offset.
      date_.is_new_spelling = true;
      return true;
    }
    const TimeZone zone = take_time_zone(in_);
    date_.seconds -= std::int64_t{zone.east_minutes} * 60;
    date_.is_new_spelling = date_.is_new_spelling || zone.is_new_spelling;
    return zone.is_valid;
  }

  GPUSORT_HD bool take(u32 digits, u32& value) { return in_.take_number(digits, digits, value); }

  GPUSORT_HD bool take_up_to_two(u32& value) {
    return in_.digits_ahead() <= 2 && in_.take_number(1, 2, value);
  }

  /// Two digits before a colon are an hour.
  GPUSORT_HD bool take_year() {
    const u32 digits = in_.digits_ahead();
    if (digits != 4 && (digits != 2 || is_at_time())) return false;
    take(digits, day_.year);
    if (digits == 2) date_.short_year = day_.year = full_year(day_.year);
    return true;
  }

  GPUSORT_HD char take_mark() {
    return in_.take('-') ? '-' : in_.take('/') ? '/' : in_.take('.') ? '.' : '\0';
  }

  /// Takes the punctuation and spaces between the parts of a date. Returns whether there were any.
  GPUSORT_HD bool take_gap() {
    const bool has_mark = in_.take(',') || take_mark() != 0;
    return in_.take_spaces() || has_mark;
  }

  GPUSORT_HD bool take_month() {
    day_.month = take_month_name(in_);
    return day_.month != 0;
  }

  GPUSORT_HD bool take_day() {
    if (!take_up_to_two(day_.day)) return false;
    if (is_letter(in_.peek())) in_.take_one_of("ST ND RD TH ");
    return true;
  }

  TextReader in_;
  bool day_first_;
  Reading short_date_;
  Day day_;
  CellDate date_;
};

}  // namespace gpusort
