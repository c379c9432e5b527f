#include "table/table_schema.hpp"

#include <algorithm>

namespace gpusort {
namespace {

/// One format for all that are packed alike.
std::string packed_format(const Field& field) {
  if (field.storage == Storage::kBytes || field.storage == Storage::kViews)
    return to_upper(field.format.back()) == 'U' ? "u" : "z";
  if (field.storage == Storage::kDictionary) return "dictionary";
  if (field.storage == Storage::kOrderedDictionary) return field.format + " ordered";
  return field.format == "+L" ? "+l" : field.format;
}

/// Writers differ in the names that they give to the parts of lists and maps.
std::optional<std::string> unite_at(const std::string& path, Field& field, const Field& other,
                                    bool is_in_map) {
  const std::string subject = path.empty() ? "it" : "its column '" + printable(path) + "'";
  if (packed_format(field) != packed_format(other)) {
    return subject + " has another type, '" + printable(other.format) + "' and not '" +
           printable(field.format) + "' as Arrow spells them";
  }
  // Readers go by the first input's metadata, and Polars would lose the values that it lacks.
  for (const char* prefix : {"ARROW:extension:", "_PL_ENUM"}) {
    if (metadata_under(field, prefix) != metadata_under(other, prefix))
      return subject + " has another extension type, or other categories";
  }
  const bool has_names = field.storage == Storage::kStruct && !is_in_map;
  const std::string prefix = path.empty() ? "" : path + '.';
  for (std::size_t i = 0; i < std::max(field.children.size(), other.children.size()); ++i) {
    if (i == other.children.size())
      return "it lacks the column '" + printable(prefix + field.children[i].name) + "'";
    const std::string name = prefix + other.children[i].name;
    if (i == field.children.size()) return "it has the further column '" + printable(name) + "'";
    if (has_names && field.children[i].name != other.children[i].name) {
      return "it has the column '" + printable(name) + "' in the place of '" +
             printable(prefix + field.children[i].name) + "'";
    }
    if (auto difference = unite_at(has_names ? name : path, field.children[i], other.children[i],
                                   field.format == "+m"))
      return difference;
  }
  field.flags |= other.flags & Field::kIsNullable;
  return std::nullopt;
}

}  // namespace

std::optional<std::string> unite(Field& root, const Field& other) {
  return unite_at("", root, other, /*is_in_map=*/false);
}

std::string spell_packing(const Field& root) {
  std::string text = packed_format(root) + '(';
  for (const Field& child : root.children) text += spell_packing(child);
  if (root.storage == Storage::kOrderedDictionary) {
    for (const std::string& value : root.dictionary_values) text += value;
  }
  return text + ')';
}

Field unwrapped(const Field& field) {
  if (field.storage == Storage::kDictionary || field.storage == Storage::kRuns) {
    Field values = unwrapped(field.children.back());
    values.name = field.name;
    values.metadata = field.metadata;
    values.flags = (values.flags & ~Field::kIsNullable) | (field.flags & Field::kIsNullable);
    ++values.wrappers;
    return values;
  }
  Field copy = field;
  if (field.storage != Storage::kOrderedDictionary)
    std::ranges::transform(field.children, copy.children.begin(), unwrapped);
  return copy;
}

bool has_within(const Field& field, FieldTest is_chosen) {
  return is_chosen(field) || std::ranges::any_of(field.children, [&](const Field& child) {
           return has_within(child, is_chosen);
         });
}

void fit_dictionaries(Field& field, bool for_parquet) {
  for (Field& child : field.children) fit_dictionaries(child, for_parquet);
  if (!field.is_dictionary()) return;
  const u32 bits = 8 * field.width - (field.scalar == Scalar::kSigned ? 1 : 0);
  if (field.width < sizeof(u32) && field.dictionary_values.size() > u64{1} << bits) {
    field.format = "i";
    field.width = sizeof(u32);
    field.scalar = Scalar::kSigned;
  }
  if (Field& values = field.children.front(); for_parquet && values.storage == Storage::kViews) {
    values.format = packed_format(values);
    values.storage = Storage::kBytes;
    values.width = sizeof(u32);
  }
}

int leaves_of(const Field& field) {
  int leaves = field.children.empty() ? 1 : 0;
  for (const Field& child : field.children) leaves += leaves_of(child);
  return leaves;
}

Leaves leaves_of_key(const Field& root, const TableKey& key) {
  Leaves leaves{.field = &root};
  for (const std::size_t step : key.path()) {
    for (std::size_t i = 0; i < step; ++i) leaves.first += leaves_of(leaves.field->children[i]);
    leaves.field = &leaves.field->children[step];
  }
  leaves.count = leaves_of(*leaves.field);
  return leaves;
}

std::vector<module_abi::SortingColumn> sorting_columns(const Field& root,
                                                       const std::vector<TableKey>& keys) {
  std::vector<module_abi::SortingColumn> columns;
  for (const TableKey& key : keys) {
    const Column& column = key.column();
    if (column.type != Column::Type::kAuto && column.type != Column::Type::kText) break;
    auto [field, leaf, count] = leaves_of_key(root, key);
    // Without keys, each column is one. A null struct and a struct of nulls differ only to us.
    for (const Field& part : field == &root ? std::span(root.children) : std::span(field, 1)) {
      if (!part.children.empty()) return columns;
      columns.push_back({leaf++, column.descending, column.nulls_first});
    }
  }
  return columns;
}

}  // namespace gpusort
