// The header of a NumPy .npy file, versions 1 to 3.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/schema.hpp"
#include "gpusort/column.hpp"

namespace gpusort {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
/// The number of leading bytes that give the size of the header.
inline constexpr u64 kNpyLeadBytes = 12;

/// Each function throws Error, without the file's name, for a file that it cannot sort.
class NpyHeader {
 public:
  /// The size of the whole header, from its lead.
  [[nodiscard]] static u64 size_of(Bytes lead);

  explicit NpyHeader(Bytes header);

  [[nodiscard]] u64 rows() const { return rows_; }
  [[nodiscard]] u64 row_bytes() const { return item_bytes_ * columns_.value_or(1); }
  /// Whether the two headers differ only in their number of rows.
  [[nodiscard]] bool has_rows_like(const NpyHeader& other) const;

  /// Returns the schema that sorts by `columns`, or by all if there are none.
  [[nodiscard]] Schema compile(const std::vector<Column>& columns) const;

  [[nodiscard]] Schema keyless() const {
    return {.format = {.fixed_size = static_cast<u32>(row_bytes())}};
  }

  /// Whether one of `columns`, such as "a", leaves out a field with a dot in its own name, such as
  /// "a.b". Folders written by release 0.1.0 have that field in the key: see
  /// Preamble::key_revision.
  [[nodiscard]] bool has_dotted_namesake(const std::vector<Column>& columns) const;

  /// Pads the header, if need be, so that it has room for any row count.
  void make_room();
  /// The same header for another number of rows, for which it must have room.
  [[nodiscard]] std::vector<u8> with_rows(u64 rows) const;

  /// Values of one type that follow one another in an item.
  struct Field {
    std::string name;  ///< With dots, if it is nested.
    std::string type;  ///< As NumPy spells it.
    u64 offset = 0;
    u64 count = 1;
    /// Where each level ends in `name`. A level's own name may hold dots too.
    std::vector<std::size_t> level_ends;

    bool operator==(const Field&) const = default;
  };

 private:
  /// The field that has `name`, or all fields in the structure that has it.
  [[nodiscard]] std::vector<const Field*> fields_named(const std::string& name) const;
  void add_key(Schema& schema, const Column& column) const;
  void add_items(Schema& schema, u64 first, u64 count, bool descending) const;

  u8 version_;
  u64 size_;
  std::string before_rows_;  // The dictionary's text, around its number of rows.
  std::string after_rows_;
  u64 rows_ = 0;
  std::vector<u64> row_shape_;  // The lengths of all axes but the first.
  std::optional<u64> columns_;  // Their product, if there are any.
  u64 item_bytes_ = 0;
  std::vector<Field> fields_;
};

/// The header of an array of `rows` little-endian int64. Its size does not depend on that number.
[[nodiscard]] std::vector<u8> int64_array_header(u64 rows);

}  // namespace gpusort
