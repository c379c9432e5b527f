// The parser and the encoder for dates and times in CSV cells.
#pragma once

#include "keys/decimal.hpp"
#include "keys/text_reader.hpp"

namespace gpusort {

struct CellDate {
  bool is_valid = false;
  bool has_order = false;  ///< Whether day and month are numbers that could change places.
  bool is_dotted = false;  ///< Whether it is like 03.02.2024, which has the day first by custom.
  u64 seconds = 0;         ///< In UTC. A time without an offset is taken as UTC.
  ByteView fraction;       ///< The digits after the seconds, without trailing zeros.
};

class CellDateReader {
 public:
  GPUSORT_HD CellDateReader(ByteView text, bool day_first) : in_{text}, day_first_(day_first) {}

  GPUSORT_HD CellDate read() {
    if (const u32 digits = in_.digits_ahead();
        digits > 0 && digits <= 2 && digits < in_.text.size && in_.text[digits] == ':') {
      // A time without a date. One day is added so that subtracting a UTC offset cannot underflow.
      date_.seconds = kDaySeconds;
      date_.is_valid = read_time() && read_offset() && in_.at_end();
      return date_;
    }
    if (take_name("MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY ") != 0) take_gap();
    if (!read_day() || month_ < 1 || month_ > 12 || day_ < 1 || day_ > days_in_month()) return {};
    date_.seconds = day_number() * kDaySeconds;
    date_.is_valid = in_.at_end() || ((in_.take_word("T") || take_gap()) && read_time() &&
                                      read_offset() && in_.at_end());
    return date_;
  }

 private:
  static constexpr u64 kDaySeconds = 24 * 60 * 60;

  GPUSORT_HD bool read_day() {
    const u32 digits = in_.digits_ahead();
    if (digits == 8) return take(4, year_) && take(2, month_) && take(2, day_);
    if (digits == 4) {
      take(4, year_);
      const char mark = take_mark();
      if (mark == 0 || !take_up_to_two(month_)) return false;
      return (mark == '-' && in_.at_end()) || (in_.take(mark) && take_up_to_two(day_));
    }
    if (digits == 0) {  // Feb 3, 2024 or Feb 2024
      if (!take_month_name() || !take_gap()) return false;
      return (in_.digits_ahead() == 4 || (take_day() && take_gap())) && take_year();
    }
    if (!take_day()) return false;
    const u32 after_day = in_.at;
    take_gap();
    if (take_month_name()) return take_gap() && take_year();  // 3 Feb 2024

    in_.at = after_day;
    const char mark = take_mark();
    in_.take_spaces();
    const bool is_padded = digits == 2 && in_.digits_ahead() == 2;
    if (mark == 0 || !take_up_to_two(month_) || !in_.take(mark)) return false;
    in_.take_spaces();
    date_.has_order = day_ != month_;
    date_.is_dotted = mark == '.';
    if (!day_first_) {
      const u32 month = day_;
      day_ = month_;
      month_ = month;
    }
    return (mark == '/' || is_padded || in_.digits_ahead() == 4) &&
           take_year();  // 1.2.10 is rather a version.
  }

  GPUSORT_HD bool read_time() {
    u32 hour = 0;
    u32 minute = 0;
    u32 second = 0;
    bool has_seconds = false;
    if (in_.digits_ahead() > 2) {
      if (!take(2, hour) || !take(2, minute)) return false;
      has_seconds = take(2, second);
    } else {
      if (!take_up_to_two(hour)) return false;
      const char mark = in_.peek() == '.' ? '.' : ':';
      if (in_.take(mark) && !take(2, minute)) return false;
      has_seconds = in_.take(mark);
      if (has_seconds && !take(2, second)) return false;
    }
    if (has_seconds && (in_.take('.') || in_.take(','))) {
      ByteView& fraction = date_.fraction;
      fraction = in_.text.slice(in_.at, skip_digits(in_.text, in_.at));
      in_.at += fraction.size;
      while (fraction.size > 0 && fraction[fraction.size - 1] == '0') --fraction.size;
    }
    if (!in_.take_word("\xE2\x80\xAF")) in_.take_spaces();  // U+202F, a narrow no-break space.
    const bool is_afternoon = in_.take_word("PM");
    if (is_afternoon || in_.take_word("AM")) {
      if (hour < 1 || hour > 12) return false;
      hour = hour % 12 + (is_afternoon ? 12 : 0);
    }
    const u32 seconds = (hour * 60 + minute) * 60 + second;
    date_.seconds += seconds;
    return minute < 60 && second <= 60 && seconds <= kDaySeconds;
  }

  GPUSORT_HD bool read_offset() {
    in_.take_spaces();
    if (in_.take_word("Z")) return true;
    if (!in_.take_word("UTC")) in_.take_word("GMT");
    const bool is_west = in_.take('-');
    if (!is_west && !in_.take('+')) return true;
    u32 hours = 0;
    u32 minutes = 0;
    if (!take(2, hours) || (in_.take(':') && in_.at_end())) return false;
    take(2, minutes);
    const u32 offset = (hours * 60 + minutes) * 60;
    date_.seconds = is_west ? date_.seconds + offset : date_.seconds - offset;
    return hours < 24 && minutes < 60;
  }

  GPUSORT_HD bool take(u32 digits, u32& value) {
    if (in_.digits_ahead() < digits) return false;
    value = static_cast<u32>(in_.take_digits(digits));
    return true;
  }

  GPUSORT_HD bool take_up_to_two(u32& value) {
    const u32 digits = in_.digits_ahead();
    return digits >= 1 && digits <= 2 && take(digits, value);
  }

  /// Two digits stand for 1969 to 2068, as in POSIX.
  GPUSORT_HD bool take_year() {
    const u32 digits = in_.digits_ahead();
    if ((digits != 2 && digits != 4) || !take(digits, year_)) return false;
    if (digits == 2) year_ += year_ < 69 ? 2000 : 1900;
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

  GPUSORT_HD bool take_day() {
    if (!take_up_to_two(day_)) return false;
    if (!in_.take_word("ST") && !in_.take_word("ND") && !in_.take_word("RD")) in_.take_word("TH");
    return true;
  }

  GPUSORT_HD bool take_month_name() {
    month_ = take_name(
        "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER ");
    return month_ != 0;
  }

  /// Takes three or more leading letters of one of the space-terminated `names`. Returns that
  /// name's number, from 1, or 0 if none matches.
  GPUSORT_HD u32 take_name(const char* names) {
    if (!is_letter(in_.peek())) return 0;
    for (u32 number = 1; *names != 0; ++number, ++names) {
      TextReader ahead = in_;
      for (; *names != ' ' && to_upper(ahead.peek()) == static_cast<u8>(*names); ++names)
        ++ahead.at;
      if (ahead.at - in_.at >= 3) {
        in_ = ahead;
        return number;
      }
      while (*names != ' ') ++names;
    }
    return 0;
  }

  [[nodiscard]] GPUSORT_HD u32 days_in_month() const {
    const bool is_leap = year_ % 4 == 0 && (year_ % 100 != 0 || year_ % 400 == 0);
    return month_ == 2 ? (is_leap ? 29 : 28) : 30 + (month_ + month_ / 8) % 2;
  }

  /// Counts in years that start in March, so that a leap day comes last.
  [[nodiscard]] GPUSORT_HD u64 day_number() const {
    const u64 year = year_ + 400 - (month_ < 3 ? 1 : 0);
    const u32 days_before_month = (153 * ((month_ + 9) % 12) + 2) / 5;
    return 365 * year + year / 4 - year / 100 + year / 400 + days_before_month + day_;
  }

  TextReader in_;
  bool day_first_;
  u32 year_ = 0;
  u32 month_ = 0;
  u32 day_ = 1;
  CellDate date_;
};

template <class Output>
GPUSORT_HD void encode_cell_date(const CellDate& date, Output& out) {
  out.put(2 * date.seconds + (date.fraction.size > 0 ? 1 : 0), 5);
  put_digit_pairs(date.fraction, out);
}

}  // namespace gpusort
