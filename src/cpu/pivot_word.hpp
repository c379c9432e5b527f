// Words that order keys by where they differ from one of them, the pivot. One pass over a group
// then skips all that each key shares with the pivot, however that varies from key to key.
#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

/// From the highest bit: the key's side of the pivot (2 bits); the depth at which the two differ
/// (32), inverted for keys above the pivot; and the key's 3 bytes from there.
class PivotWord {
 public:
  explicit PivotWord(u64 word) : word_(word) {}
  /// The words of `key` and `pivot` must agree before `depth`.
  PivotWord(const KeyView& key, const KeyView& pivot, u32 depth) {
    depth = first_difference(key, pivot, depth, kMaxKeyBytes);
    if (depth == kNoDifference) return;
    const bool is_above = compare_keys(key, pivot, depth) > 0;
    word_ = (is_above ? kAbove | ~depth : depth) << kByteBits | key.word(depth) >> (64 - kByteBits);
  }

  [[nodiscard]] u64 word() const { return word_; }

  /// The depth before which all keys with this word agree, or `kNoDifference` if they are equal.
  [[nodiscard]] u32 shared_depth() const {
    const u64 place = word_ >> kByteBits;
    if (place == kEqual) return kNoDifference;
    return static_cast<u32>(place >= kAbove ? ~place : place) + kByteBits / 8;
  }

 private:
  static constexpr u32 kByteBits = 24;
  static constexpr u64 kEqual = u64{1} << 32;
  static constexpr u64 kAbove = u64{2} << 32;

  u64 word_ = kEqual << kByteBits;
};

}  // namespace gpusort
