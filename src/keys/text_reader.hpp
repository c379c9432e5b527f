#pragma once

#include "keys/ascii.hpp"

namespace gpusort {

/// A place in some text, for small parsers. A `take` that fails moves nothing.
struct TextReader {
  ByteView text;
  u32 at = 0;

  [[nodiscard]] GPUSORT_HD bool at_end() const { return at == text.size; }
  /// Returns the next byte, or 0 at the end.
  [[nodiscard]] GPUSORT_HD u8 peek() const { return at < text.size ? text[at] : 0; }
  [[nodiscard]] GPUSORT_HD u32 digits_ahead() const { return skip_digits(text, at) - at; }

  GPUSORT_HD bool take(char byte) {
    const bool found = !at_end() && text[at] == static_cast<u8>(byte);
    at += found ? 1 : 0;
    return found;
  }

  /// `word` is in capitals, and matches in any case.
  GPUSORT_HD bool take_word(const char* word) {
    u32 end = at;
    for (; *word != 0; ++word, ++end) {
      if (end == text.size || to_upper(text[end]) != static_cast<u8>(*word)) return false;
    }
    at = end;
    return true;
  }

  /// Takes the first of the space-terminated `words` that comes next, and returns its number, from
  /// 1, or else 0. Case matters only if `is_exact`; otherwise the words are in capitals.
  GPUSORT_HD u32 take_one_of(const char* words, bool is_exact = false) {
    for (u32 number = 1; *words != 0; ++number, ++words) {
      u32 end = at;
      for (; *words != ' ' && end < text.size &&
             (is_exact ? text[end] : to_upper(text[end])) == static_cast<u8>(*words);
           ++words) {
        ++end;
      }
      if (*words == ' ') {
        at = end;
        return number;
      }
      while (*words != ' ') ++words;
    }
    return 0;
  }

  /// Takes from `least` to `most` digits, as many as there are.
  GPUSORT_HD bool take_number(u32 least, u32 most, u32& value) {
    const u32 count = min_of(digits_ahead(), most);
    if (count >= least) value = static_cast<u32>(take_digits(count));
    return count >= least;
  }

  /// Takes `count` digits, which must be there.
  GPUSORT_HD u64 take_digits(u32 count) {
    u64 value = 0;
    for (; count > 0; --count) value = 10 * value + (text[at++] - '0');
    return value;
  }

  GPUSORT_HD bool take_spaces() {
    const u32 start = at;
    at = skip_blanks(text, at);
    return at > start;
  }

  /// Takes one space: plain, no-break in Latin-1 or UTF-8, or narrow.
  GPUSORT_HD bool take_any_space() {
    return take(' ') || take('\xA0') || take_word("\xC2\xA0") || take_word("\xE2\x80\xAF");
  }
};

}  // namespace gpusort
