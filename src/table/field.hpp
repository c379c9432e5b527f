#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/types.hpp"
#include "table/owned.hpp"

namespace gpusort {

/// How an array stores its values.
enum class Storage {
  kNull,
  kBits,
  kFixed,
  kBytes,
  kViews,
  kList,
  kListView,
  kFixedList,
  kStruct,
  kSparseUnion,
  kDenseUnion,
  kDictionary,
  kOrderedDictionary,
  kRuns,
};

/// How the bytes of a kFixed value or of an index are ordered.
enum class Scalar { kUnordered, kUnsigned, kSigned, kFloat, kBytes };

/// A copy of an ArrowSchema, with its format parsed.
struct Field {
  /// Bits of `flags`.
  static constexpr std::int64_t kIsOrdered = 1;
  static constexpr std::int64_t kIsNullable = 2;

  std::string format;
  std::string name;
  std::string metadata;
  std::int64_t flags = 0;
  Storage storage = Storage::kNull;
  /// The bytes of a fixed value, of an offset or of an index. For kFixedList, the values in a list.
  u32 width = 0;
  Scalar scalar = Scalar::kUnordered;
  /// Of a dictionary, its values. Of runs, their ends and their values.
  std::vector<Field> children;
  std::vector<u8> child_of_type;  ///< For a union: the child that each type id stands for.
  /// How many dictionaries and runs it was in, each of which put a head before its packed values.
  u32 wrappers = 0;
  /// For a dictionary that all arrays of the result share: its values so far, each packed. An
  /// unordered one also has their `positions`.
  std::vector<std::string> dictionary_values;
  std::map<std::string, u64, std::less<>> positions;
  /// Those values as an array.
  std::shared_ptr<Owned<ArrowArray>> shared_values;

  [[nodiscard]] bool is_dictionary() const {
    return storage == Storage::kDictionary || storage == Storage::kOrderedDictionary;
  }
};

/// Chooses some dictionaries.
using FieldTest = bool (*)(const Field& field);
[[nodiscard]] inline bool is_ordered(const Field& field) {
  return field.storage == Storage::kOrderedDictionary;
}

/// How many buffers an array has. Views have one more for each buffer of their data.
[[nodiscard]] int buffers_of(Storage storage);

/// Throws for a format that Arrow does not define.
[[nodiscard]] Field import_field(const ArrowSchema& schema);
[[nodiscard]] Owned<ArrowSchema> export_field(const Field& field);

/// The pairs of its metadata whose keys start with `prefix`, spelled in the order of their keys.
[[nodiscard]] std::string metadata_under(const Field& field, std::string_view prefix);

/// Throws unless `array` has the buffers and the children that `field` needs.
void check_shape(const Field& field, const ArrowArray& array);

}  // namespace gpusort
