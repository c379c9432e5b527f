// What the schemas of table files must share, and what that of their result says.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/module_abi.hpp"
#include "table/table_key.hpp"

namespace gpusort {

/// Says how the packed rows of `other` would differ from those of `root`, if they would. Otherwise
/// it lets `root` have nulls wherever `other` may.
[[nodiscard]] std::optional<std::string> unite(Field& root, const Field& other);

/// Spells all that the packed rows of `root` depend on.
[[nodiscard]] std::string spell_packing(const Field& root);

/// `field` with the values themselves in the place of runs and of unordered dictionaries.
[[nodiscard]] Field unwrapped(const Field& field);

/// Whether there is an ordered dictionary within `field`, or one of any kind.
[[nodiscard]] bool has_dictionary(const Field& field, bool only_ordered);

/// The first of `keys` that order rows as Parquet orders their leaf columns. `root` is unwrapped.
[[nodiscard]] std::vector<module_abi::SortingColumn> sorting_columns(
    const Field& root, const std::vector<TableKey>& keys);

}  // namespace gpusort
