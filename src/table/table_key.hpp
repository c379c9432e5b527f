// The normalised key of a row of Arrow data.
#pragma once

#include <span>
#include <vector>

#include "format/request.hpp"
#include "keys/key_output.hpp"
#include "table/array_view.hpp"

namespace gpusort {

/// One field of the key.
class TableKey {
 public:
  /// `column` names a field within `root`, or is null for all of `root`. Throws if there is no such
  /// field, or if its values have no order.
  TableKey(const Field& root, const Column* column, bool reverses);

  [[nodiscard]] const Column& column() const { return column_; }
  [[nodiscard]] const std::vector<std::size_t>& path() const { return path_; }

  /// Writes the key of each item of `root` to `outputs[item.output]`.
  void write(const ArrayView& root, std::span<const Item> items, KeyMeasure* outputs) const;
  void write(const ArrayView& root, std::span<const Item> items, KeyWriter* outputs) const;

 private:
  void check_order(const Field& field) const;
  /// `path` is what is left of the way to the key's field.
  template <class Output>
  void write_at(const ArrayView& array, std::span<const std::size_t> path,
                std::span<const Item> items, Output* outputs) const;
  template <class Output>
  void write_value(const ArrayView& array, u64 index, Output& out) const;

  Column column_;
  std::vector<std::size_t> path_;  // The number of a child in each struct on the way.
};

/// The keys that `request` asks for. A shuffle has none.
[[nodiscard]] std::vector<TableKey> table_keys(const Field& root, const FormatRequest& request);

}  // namespace gpusort
