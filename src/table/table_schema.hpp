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

[[nodiscard]] bool has_within(const Field& field, FieldTest is_chosen);

/// Widens the indices that are too narrow for their `dictionary_values`. Parquet's writer also
/// takes no dictionary of views.
void fit_dictionaries(Field& field, bool for_parquet);

/// A field, and its leaf columns as Parquet counts them.
struct Leaves {
  const Field* field = nullptr;
  int first = 0;
  int count = 0;
};

[[nodiscard]] int leaves_of(const Field& field);
/// `root` is unwrapped.
[[nodiscard]] Leaves leaves_of_key(const Field& root, const TableKey& key);

/// The first of `keys` that order rows as Parquet orders their leaf columns. `root` is unwrapped.
[[nodiscard]] std::vector<module_abi::SortingColumn> sorting_columns(
    const Field& root, const std::vector<TableKey>& keys);

}  // namespace gpusort
