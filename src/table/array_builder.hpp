#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "table/field.hpp"

namespace gpusort {

/// Turns packed values into an ArrowArray. See packing.hpp.
class ArrayBuilder {
 public:
  /// Turns the `dictionary_values` within `field` into `shared_values`. It must come before any
  /// builder.
  static void build_dictionaries(Field& field, FieldTest is_chosen);

  /// `field` must outlive it, and so must the packed bytes that it is given.
  explicit ArrayBuilder(const Field& field);

  void reserve(u64 rows);
  /// Appends the value at `places[row]` for each of `rows`, and advances that place. There are at
  /// most kListSliceValues.
  void append(std::span<const u32> rows, const u8** places);
  void append_copies(u64 count, const u8* packed);
  /// Whether all offsets and indices fit the widths that the field has for them.
  [[nodiscard]] bool fits() const;
  /// Call it once.
  [[nodiscard]] Owned<ArrowArray> finish();

 private:
  /// Calls `read(head, place)` for each row, once the head has been taken from its place.
  template <class Read>
  void read_heads(std::span<const u32> rows, const u8** places, const Read& read);
  /// As `append`, past any wrappers.
  void append_values(std::span<const u32> rows, const u8** places);
  void append_fixed(std::span<const u32> rows, const u8** places);
  void append_bytes(std::span<const u32> rows, const u8** places);
  void append_view(Bytes bytes);
  void append_list(u64 size, const u8*& place);
  void append_to_dictionary(Bytes packed);
  void append_to_runs(Bytes packed);
  /// Appends `count` values that follow each other at `place`.
  void append_series(u64 count, const u8*& place);
  void put_number(std::vector<u8>& buffer, u64 number);

  const Field* field_;
  u64 size_ = 0;
  u64 nulls_ = 0;
  u64 greatest_number_ = 0;
  /// In the order of ArrowArray::buffers.
  std::vector<u8> first_;
  std::vector<u8> second_;
  std::vector<u8> third_;
  std::vector<u8> null_;  // What a wrapper's null stands for.
  std::vector<ArrayBuilder> children_;
  std::unordered_map<std::string_view, u64> indices_;  // Of a dictionary's packed values.
  std::string_view run_value_;                         // Of the last run, packed.
};

}  // namespace gpusort
