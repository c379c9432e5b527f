#pragma once

#include <span>
#include <string>
#include <vector>

#include "run/resume/manifest.hpp"

namespace gpusort {

/// An output that is a folder, with a file for each slice. Until they are published, the slices are
/// in a hidden subfolder.
class PartFolder {
 public:
  /// `path` ends in a slash.
  explicit PartFolder(std::string path) : path_(std::move(path)) {}

  /// Throws if an existing part cannot be replaced, or is among `inputs`.
  void check_old_parts(const std::vector<std::string>& inputs) const;
  /// Creates the folder, and throws at once if it cannot be written.
  void create() const;

  [[nodiscard]] std::string hidden_folder(const SortIdentity& identity) const;
  /// The paths of the existing parts, in order.
  [[nodiscard]] std::vector<std::string> parts() const;

  /// Hard-links the files `slices` as the folder's parts, replacing all earlier parts. The slices
  /// keep their own names too. It may be repeated, or run twice at once.
  void replace_parts(std::span<const std::string> slices, bool sync) const;

 private:
  std::string path_;
};

}  // namespace gpusort
