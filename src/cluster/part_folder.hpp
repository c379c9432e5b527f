#pragma once

#include <span>
#include <string>
#include <vector>

#include "run/manifest.hpp"

namespace gpusort {

/// An output that is a folder, with a file for each slice. Until they take their names, the slices
/// lie in a hidden folder within.
class PartFolder {
 public:
  /// `path` ends in a slash.
  explicit PartFolder(std::string path) : path_(std::move(path)) {}

  /// Throws if one of the parts that it has now cannot be replaced, or is among `inputs`.
  void check_old_parts(const std::vector<std::string>& inputs) const;
  /// Creates it, and throws now if it cannot be written.
  void prepare() const;

  [[nodiscard]] std::string hidden_folder(const SortIdentity& identity) const;
  /// The paths of the parts that it has now, in order.
  [[nodiscard]] std::vector<std::string> parts() const;

  /// Makes the files `slices` its parts, in the place of all earlier ones, and leaves them their
  /// own names too. It may be repeated, or run twice at once.
  void publish(std::span<const std::string> slices, bool sync) const;

 private:
  std::string path_;
};

}  // namespace gpusort
