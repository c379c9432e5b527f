// Finding a key's text in a line.
#pragma once

#include "keys/ascii.hpp"
#include "keys/key_spec.hpp"

namespace gpusort {

/// The fields of a line. Each but the last ends at a boundary: a separator or, without one, the
/// first of some blanks, which then belong to the next field.
class Fields {
 public:
  GPUSORT_HD Fields(ByteView line, const TextSyntax& syntax)
      : line_(line), syntax_(syntax), first_boundaries_(boundaries_from(0)) {}

  /// The text of `field`. It is empty if the line is too short, or if it ends before it starts.
  [[nodiscard]] GPUSORT_HD ByteView text(const TextField& field) const {
    const u32 begin = place_of(field.begin);
    const u32 end = field.end.field == TextPlace::kFarthest ? line_.size
                    : field.end.offset == 0                 ? boundary(field.end.field)
                                                            : place_of(field.end);
    return line_.slice(begin, max_of(begin, end));
  }

 private:
  /// A bit for each boundary among the 64 bytes from `at`.
  [[nodiscard]] GPUSORT_HD u64 boundaries_from(u32 at) const {
    const auto match = [&](u8 byte) { return match_bytes(line_.data + at, line_.size - at, byte); };
    if (syntax_.has_separator) return match(syntax_.separator);
    const u64 blanks = match(' ') | match('\t') | (syntax_.terminator == '\n' ? 0 : match('\n'));
    return blanks & ~(blanks << 1 | (at == 0 || is_blank(line_[at - 1]) ? 1 : 0));
  }

  /// Where the field of that number, from 0, ends.
  [[nodiscard]] GPUSORT_HD u32 boundary(u32 field) const {
    u64 boundaries = first_boundaries_;
    for (u32 at = 0;; boundaries = boundaries_from(at)) {
      for (; field > 0 && boundaries != 0; --field) boundaries &= boundaries - 1;
      if (boundaries != 0) return at + trailing_zeros(boundaries);
      at += 64;
      if (at >= line_.size) return line_.size;
    }
  }

  /// An offset may run past its field, but not past the line.
  [[nodiscard]] GPUSORT_HD u32 place_of(const TextPlace& place) const {
    u32 at = 0;
    if (place.field > 0) {
      at = min_of(boundary(place.field - 1) + (syntax_.has_separator ? 1 : 0), line_.size);
    }
    if (place.skip_blanks) at = skip_blanks(line_, at);
    return at + min_of(place.offset, line_.size - at);
  }

  ByteView line_;
  TextSyntax syntax_;
  u64 first_boundaries_;  // Cached for all keys, since the first 64 bytes cover most lines.
};

}  // namespace gpusort
