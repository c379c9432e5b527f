// A set of words that both backends can search.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "keys/hash.hpp"

namespace gpusort {

/// A view of what `make_word_table` returns, which is a hash table with linear probing:
///
///   the number of slots, a power of two; the number of words; the slots, each a word's rank or
///   kAbsent; where each word starts in the text, and where the last ends; the text.
struct WordTable {
  static constexpr u32 kAbsent = ~u32{0};

  const u32* data = nullptr;  ///< Null for a table without words.

  /// Returns the rank of the word that `text` reads, or kAbsent. A Cursor is like a CellCursor.
  template <class Cursor>
  [[nodiscard]] GPUSORT_HD u32 rank_of(const Cursor& text) const {
    return data != nullptr ? data[slot_of(text)] : kAbsent;
  }

  /// The index in `data` of the slot that has the word, or of the free one that would.
  template <class Cursor>
  [[nodiscard]] GPUSORT_HD u32 slot_of(const Cursor& text) const {
    u64 hash = 0;
    for (Cursor rest = text; !rest.at_end(); rest.advance()) hash = hash * 257 + rest.byte();
    const u32* starts = data + 2 + data[0];
    const auto* bytes = reinterpret_cast<const u8*>(starts + data[1] + 1);
    for (hash = scramble(hash);; ++hash) {
      const u32 slot = 2 + static_cast<u32>(hash & (data[0] - 1));
      if (data[slot] == kAbsent) return slot;
      Cursor rest = text;
      u32 at = starts[data[slot]];
      const u32 end = starts[data[slot] + 1];
      for (; at < end && !rest.at_end() && rest.byte() == bytes[at]; ++at) rest.advance();
      if (at == end && rest.at_end()) return slot;
    }
  }
};

/// Reads plain bytes, for a WordTable.
struct ByteCursor {
  ByteView text;
  u32 at = 0;

  [[nodiscard]] GPUSORT_HD bool at_end() const { return at == text.size; }
  [[nodiscard]] GPUSORT_HD u8 byte() const { return text[at]; }
  GPUSORT_HD void advance() { ++at; }
};

/// A word's rank is the index at which it first occurs. The result is empty if `words` is.
[[nodiscard]] std::vector<u32> make_word_table(std::span<const std::string> words);

}  // namespace gpusort
