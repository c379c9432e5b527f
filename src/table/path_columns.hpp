#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "table/field.hpp"

namespace gpusort {

/// In the path of a file that was found in a folder, this stands where the folder's own path ends.
inline constexpr std::string_view kFolderEnd = "/./";

/// The columns that the paths of a partitioned table hold, as day=3/ does. They come from the
/// folders after kFolderEnd, or else from those that not all paths share.
class PathColumns {
 public:
  /// Leaves out those that `root`, the files' own schema, has. Throws unless all paths have the
  /// same columns.
  PathColumns(u64 count, const std::function<const std::string&(u64)>& path_at, const Field& root);

  /// Each is of int64 if all its values are such numbers, and else of strings.
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  /// A folder that looks like a column, but that all paths share. Empty if there is none.
  [[nodiscard]] const std::string& unused_folder() const { return unused_folder_; }
  /// The values of `path`, packed.
  [[nodiscard]] std::vector<std::string> packed_values(const std::string& path) const;

  /// Calls `see` with the columns of `batch`, followed by `values` in each of its rows.
  void extend(ArrowArray batch, const std::vector<std::string>& values,
              const std::function<void(const ArrowArray&)>& see) const;

 private:
  struct Cell {
    std::string name;
    std::optional<std::string> value;
  };

  [[nodiscard]] std::vector<Cell> cells_of(std::string_view path) const;

  std::size_t shared_bytes_ = 0;
  std::vector<std::string> stored_names_;
  std::vector<Field> fields_;
  std::string unused_folder_;
};

}  // namespace gpusort
