#pragma once

#include "base/types.hpp"

namespace gpusort {

/// Which neighbours in the sorted order form a group, and which of its records stay.
struct GroupRule {
  static constexpr u32 kWholeKey = ~u32{0};
  /// For a key-value record: its value starts with the size of its group's key, in 4 bytes.
  static constexpr u32 kStatedSize = kWholeKey - 1;

  u32 parts = kWholeKey;  ///< How many leading parts of the key the records of a group share.
  u64 kept = kUnlimited;  ///< The most records of one group in the result.
  bool keeps_last = false;
  bool counts = false;  ///< Whether the one record that stays has its group's size in front.
  /// Whether all that a run keeps of a group must lie in one block, even if that is many records.
  bool needs_whole_blocks = false;

  [[nodiscard]] bool drops() const { return kept != kUnlimited; }
  [[nodiscard]] bool keeps_one() const { return kept == 1; }
  /// If so, no block splits a group, and a cut moves back to the start of its group. A window then
  /// has all records of its groups.
  [[nodiscard]] bool cuts_between_groups() const {
    return keeps_one() || (drops() && needs_whole_blocks);
  }
  /// If so, what a window keeps of a group depends on the windows beside it.
  [[nodiscard]] bool spans_windows() const { return drops() && !cuts_between_groups(); }
};

}  // namespace gpusort
