// Encoders for text: in byte order, shuffled, and as the name of a month.
#pragma once

#include "keys/ascii.hpp"
#include "keys/hash.hpp"
#include "keys/key_spec.hpp"

namespace gpusort {

/// Iterates over a key's text. It skips the bytes that the key ignores, and folds case if asked.
class TextCursor {
 public:
  GPUSORT_HD TextCursor(ByteView text, const TextField& field)
      : next_(text.data),
        end_(text.data + text.size),
        keep_(field.keep),
        fold_case_(field.fold_case) {
    skip_ignored();
  }

  [[nodiscard]] GPUSORT_HD bool at_end() const { return next_ == end_; }
  [[nodiscard]] GPUSORT_HD u8 byte() const { return fold_case_ ? to_upper(*next_) : *next_; }
  [[nodiscard]] GPUSORT_HD bool at(u8 wanted) const { return !at_end() && *next_ == wanted; }
  [[nodiscard]] GPUSORT_HD bool at_digit() const { return !at_end() && is_digit(*next_); }

  GPUSORT_HD void advance() {
    ++next_;
    skip_ignored();
  }

  /// The text from here up to where `later` stands.
  [[nodiscard]] GPUSORT_HD TextCursor until(const TextCursor& later) const {
    TextCursor part = *this;
    part.end_ = later.next_;
    return part;
  }

 private:
  GPUSORT_HD void skip_ignored() {
    if (keep_ == TextField::Keep::kAll) return;
    while (!at_end() && !counts(*next_)) ++next_;
  }

  [[nodiscard]] GPUSORT_HD bool counts(u8 value) const {
    if (keep_ == TextField::Keep::kPrintable) return value >= ' ' && value <= '~';
    return is_letter(value) || is_digit(value) || is_blank(value);
  }

  const u8* next_;
  const u8* end_;
  TextField::Keep keep_;
  bool fold_case_;
};

/// A line never holds its terminator, so the bytes below the terminator can move up by one. That
/// frees 0 to end the text, and NULs need no escape. Case-folded text never holds an "a", so there
/// "a" takes the terminator's role.
template <class Output>
GPUSORT_HD void encode_text(ByteView text, const TextField& field, u8 terminator, Output& out) {
  const u8 unused = field.fold_case ? 'a' : terminator;
  const auto shift = [=](u8 byte) { return static_cast<u8>(byte + (byte < unused ? 1 : 0)); };
  if (field.keep != TextField::Keep::kAll) {
    for (TextCursor rest(text, field); !rest.at_end(); rest.advance()) out.put(shift(rest.byte()));
  } else if (field.fold_case) {
    out.put_each(text, [=](u8 byte) { return shift(to_upper(byte)); });
  } else {
    out.put_each(text, shift);
  }
  out.put(0);
}

/// Where a text falls in the shuffle that `seed` stands for.
GPUSORT_HD inline u64 shuffled_rank(TextCursor text, u64 seed) {
  u64 hash = scramble(seed);
  while (!text.at_end()) {
    u64 word = 1;  // Marks how many bytes follow.
    for (; word >> 56 == 0 && !text.at_end(); text.advance()) word = word << 8 | text.byte();
    hash = scramble(hash + word) ^ seed;
  }
  return scramble(hash);
}

/// Returns 1 to 12 if `text` starts with a month's first three letters in any case, else 0.
GPUSORT_HD inline u8 month_number(ByteView text) {
  if (text.size < 3) return 0;
  const char* name = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC";
  for (u8 month = 1; month <= 12; ++month, name += 3) {
    const auto matches = [&](u32 i) { return to_upper(text[i]) == static_cast<u8>(name[i]); };
    if (matches(0) && matches(1) && matches(2)) return month;
  }
  return 0;
}

}  // namespace gpusort
