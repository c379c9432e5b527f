// The encoder for `sort -V`.
//
// A version is a series of steps, each some bytes that are not digits and then a number, which is
// zero if it is missing. File suffixes such as ".tar.gz" count only where the rest ties.
#pragma once

#include "keys/text.hpp"

namespace gpusort {

/// Ends the text of a step. Where a step would start, it ends the version.
inline constexpr u8 kVersionBreak = 1;

/// Ranks a byte that is not a digit. The order is: tilde, kVersionBreak, letters, all other bytes.
GPUSORT_HD inline u8 version_rank(u8 byte) {
  if (byte == '~') return 0;
  if (is_letter(byte)) return is_lower(byte) ? 28 + (byte - 'a') : 2 + (byte - 'A');
  const u32 ranked_below = (byte > '9' ? 10 : 0) + (byte > 'Z' ? 26 : 0) + (byte > 'z' ? 26 : 0);
  return static_cast<u8>(54 + byte - ranked_below);
}

/// Writes the digits at the front of `text` as their count, then two to a byte.
template <class Cursor, class Output>
GPUSORT_HD void put_version_number(Cursor& text, Output& out) {
  constexpr u8 kLongCount = 0xFF;
  while (text.at('0')) text.advance();
  u32 count = 0;
  for (Cursor ahead = text; ahead.at_digit(); ahead.advance()) ++count;
  out.put(static_cast<u8>(min_of<u32>(count, kLongCount)));
  if (count >= kLongCount) out.put(count, 4);
  for (u8 pair = 0; count > 0; text.advance()) {
    pair = static_cast<u8>(10 * pair + (text.byte() - '0'));
    if (--count % 2 != 0) continue;
    out.put(pair);
    pair = 0;
  }
}

template <class Output>
GPUSORT_HD void put_version_steps(TextCursor text, Output& out) {
  do {
    for (; !text.at_end() && !text.at_digit(); text.advance()) out.put(version_rank(text.byte()));
    out.put(kVersionBreak);
    put_version_number(text, out);
  } while (!text.at_end());
  out.put(kVersionBreak);
}

/// Returns where the suffixes start: each a dot, a letter or tilde, then letters, digits or
/// tildes, up to the end. The first byte of `text` is never part of one.
GPUSORT_HD inline TextCursor find_suffixes(TextCursor text) {
  const auto at_word = [](const TextCursor& place) {
    return place.at('~') || (!place.at_end() && is_letter(place.byte()));
  };
  while (true) {
    text.advance();
    const TextCursor start = text;
    while (text.at('.')) {
      TextCursor after_dot = text;
      after_dot.advance();
      if (!at_word(after_dot)) break;
      for (text = after_dot; at_word(text) || text.at_digit();) text.advance();
    }
    if (text.at_end()) return start;
  }
}

/// Returns 0 to 2 for "", "." and "..", 3 for other names that start with a dot, else 4.
GPUSORT_HD inline u8 version_class(TextCursor text) {
  u8 dots = 0;
  for (; dots < 3 && text.at('.'); text.advance()) ++dots;
  return text.at_end() ? dots : dots > 0 ? 3 : 4;
}

template <class Output>
GPUSORT_HD void encode_version(TextCursor text, Output& out) {
  out.put(version_class(text));
  if (text.at_end()) return;
  const TextCursor stem = text.until(find_suffixes(text));
  put_version_steps(stem, out);

  // A tie is broken by the whole text. Stems that tie can differ only in whether their last number
  // is missing or zero, so it is enough to go on from that number.
  TextCursor last_number = text;
  for (TextCursor rest = stem; !rest.at_end(); rest.advance()) {
    const bool at_digit = text.at_digit();
    text.advance();
    if (!at_digit) last_number = text;
  }
  put_version_steps(last_number, out);
}

}  // namespace gpusort
