// A shortcut for the two most usual spellings of a date. It gives what CellDateReader would.
#pragma once

#include "keys/calendar.hpp"

namespace gpusort {

/// Eight bytes of text that should be digits and marks in fixed places.
class DigitWord {
 public:
  /// `pattern` has 0 for a digit.
  GPUSORT_HD DigitWord(const u8* text, const char* pattern) {
    u64 expected = 0;
    u64 headroom = 0;  // Adding it sets the top bit of each byte that is out of range.
    for (u32 i = 0; i < 8; ++i) {
      const u64 byte = static_cast<u8>(pattern[i]);
      const u64 room = byte == '0' ? 0x7F - 9 : 0x7F;
      expected |= byte << 8 * i;
      headroom |= room << 8 * i;
    }
    digits_ = load_little_endian(text) ^ expected;
    fits_ = (((digits_ + headroom) | digits_) & 0x8080808080808080) == 0;
  }

  [[nodiscard]] GPUSORT_HD bool fits() const { return fits_; }
  /// The number in the two digits from `at` on.
  [[nodiscard]] GPUSORT_HD u32 pair(u32 at) const {
    return static_cast<u8>((10 * digits_ + (digits_ >> 8)) >> 8 * at);
  }

 private:
  u64 digits_;
  bool fits_;
};

/// Reads 2024-02-03 and 2024-02-03 14:05:06, the latter with a T too. Other text is not valid.
GPUSORT_HD inline CellDate read_iso_date(ByteView text) {
  const bool has_time = text.size == 19 && (text[10] == ' ' || text[10] == 'T');
  if (text.size != 10 && !has_time) return {};
  const DigitWord front(text.data, "0000-00-");
  const DigitWord back(text.data + 2, "00-00-00");
  const Day day{100 * front.pair(0) + back.pair(0), back.pair(3), back.pair(6)};
  if (!front.fits() || !back.fits() || !day.is_valid()) return {};
  CellDate date{.is_valid = true, .seconds = day.number() * kDaySeconds};
  if (!has_time) return date;
  const DigitWord time(text.data + 11, "00:00:00");
  date.seconds += (time.pair(0) * 60 + time.pair(3)) * 60 + time.pair(6);
  date.is_valid = time.fits() && time.pair(0) < 24 && time.pair(3) < 60 && time.pair(6) < 60;
  return date;
}

}  // namespace gpusort
