#pragma once

#include <string>
#include <vector>

#include "base/types.hpp"

namespace gpusort {

/// The name of a split output, in which "{}" stands for each file's *label*.
class NamePattern {
 public:
  /// Throws if `pattern` has no "{}".
  explicit NamePattern(std::string pattern);

  [[nodiscard]] std::string path_for(const std::string& label) const;
  /// The deepest folder that lies above all the files.
  [[nodiscard]] std::string folder() const;
  /// That folder, or else the nearest above it that exists.
  [[nodiscard]] std::string existing_folder() const;
  /// The paths that exist and that some label gives, in order.
  [[nodiscard]] std::vector<std::string> matches() const;

 private:
  std::string pattern_;
};

[[nodiscard]] std::string label_of_number(u64 number);
/// Joins `values` by commas, each percent-encoded so that it cannot leave its folder or hide a
/// file.
[[nodiscard]] std::string label_of_values(const std::vector<std::string>& values);

}  // namespace gpusort
