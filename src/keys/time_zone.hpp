// What follows a time of day: the name of a zone, an offset from UTC, or both.
#pragma once

#include "keys/text_reader.hpp"

namespace gpusort {

struct TimeZone {
  bool is_valid = true;
  bool is_new_spelling = false;  ///< See CellDate.
  int east_minutes = 0;
};

/// Where zones share a name, it stands for that of North America, or else Britain or India.
GPUSORT_HD GPUSORT_NOINLINE inline bool take_zone_name(TextReader& in, int& east_minutes) {
  // Each name has its offset in hours and minutes.
  const char* zones =
      "EST-0500 EDT-0400 CST-0600 CDT-0500 MST-0700 MDT-0600 PST-0800 PDT-0700 ET-0500 CT-0600 "
      "MT-0700 PT-0800 AKST-0900 AKDT-0800 HST-1000 HDT-0900 AST-0400 ADT-0300 NST-0330 NDT-0230 "
      "BRT-0300 ART-0300 UT+0000 WET+0000 WEST+0100 BST+0100 CET+0100 CEST+0200 MET+0100 MEST+0200 "
      "MEZ+0100 MESZ+0200 EET+0200 EEST+0300 MSK+0300 WAT+0100 CAT+0200 SAST+0200 EAT+0300 "
      "PKT+0500 "
      "IST+0530 ICT+0700 WIB+0700 HKT+0800 SGT+0800 PHT+0800 JST+0900 KST+0900 AWST+0800 ACST+0930 "
      "ACDT+1030 AEST+1000 AEDT+1100 NZST+1200 NZDT+1300 ";
  for (; *zones != 0; zones += 6) {
    TextReader ahead = in;
    bool matches = true;
    for (; is_letter(*zones); ++zones) matches = matches && ahead.take(*zones);
    if (!matches || is_letter(ahead.peek())) continue;
    const int minutes = (10 * (zones[1] - '0') + zones[2] - '0') * 60 + 10 * (zones[3] - '0');
    east_minutes = *zones == '-' ? -minutes : minutes;
    in = ahead;
    return true;
  }
  return false;
}

/// Takes nothing, and returns UTC, if no zone comes next.
GPUSORT_HD inline TimeZone take_time_zone(TextReader& in) {
  TimeZone zone;
  if (in.at_end() || in.take_word("Z")) return zone;
  const bool is_utc = in.take_word("UTC") || in.take_word("GMT");
  if (!is_utc && is_letter(in.peek())) {
    zone.is_new_spelling = take_zone_name(in, zone.east_minutes);
    return zone;
  }
  const bool is_west = in.take('-');
  if (!is_west && !in.take('+')) return zone;
  u32 hours = 0;
  u32 minutes = 0;
  zone.is_new_spelling = in.digits_ahead() == 1;
  if (!in.take_number(1, 2, hours) || (in.take(':') && in.at_end())) return {.is_valid = false};
  in.take_number(2, 2, minutes);
  zone.east_minutes = static_cast<int>(hours * 60 + minutes) * (is_west ? -1 : 1);
  zone.is_valid = hours < 24 && minutes < 60;

  // A name may follow that says no more: "+0100 CET", or "GMT+0100 (Central European Time)".
  TextReader ahead = in;
  int unused = 0;
  if (!ahead.take_spaces()) return zone;
  if (ahead.peek() == '(' && in.text[in.text.size - 1] == ')') {
    ahead.at = in.text.size;
  } else if (!ahead.take_word("UTC") && !take_zone_name(ahead, unused)) {
    return zone;
  }
  zone.is_new_spelling = true;
  in = ahead;
  return zone;
}

}  // namespace gpusort
