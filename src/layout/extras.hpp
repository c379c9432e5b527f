// The rules that a Layout puts on top of a sort, and what each of them goes with.
#pragma once

#include <optional>

#include "format/schema.hpp"

namespace gpusort {

/// What a Layout is used for.
enum class Use { kSort, kMerge, kCheck, kSteps, kSorter };

/// Where an output is split into files.
struct SplitRule {
  std::optional<u64> rows;
  std::optional<u64> bytes;
  bool at_each_group = false;
  bool only_between_groups = false;

  [[nodiscard]] bool splits() const { return rows || bytes || at_each_group; }
};

/// A Layout's groups, shuffle, argsort and split, as plain data.
struct Extras {
  u64 named_keys = 0;
  bool has_inherent_key = false;  ///< Whether its one key comes with `array` or `sort_benchmark`.
  bool has_preset = false;
  bool reverses = false;
  bool is_unique = false;
  bool counts = false;
  std::optional<u64> group_keys;
  std::optional<u64> per_group;
  bool keeps_last = false;
  bool shuffles = false;
  bool argsorts = false;
  SplitRule split;

  [[nodiscard]] bool drops_records() const { return is_unique || counts || per_group; }

  /// Throws if they contradict each other.
  void check() const;
  /// Throws for one that cannot be had in `use`.
  void check_use(Use use, bool verifies) const;
  /// Sets the groups and the tag of `schema`, which has its keys.
  void apply_to(Schema& schema) const;
};

}  // namespace gpusort
