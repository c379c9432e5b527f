#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpusort/layout.hpp"

namespace gpusort {

/// The paths of a call's inputs, with each folder replaced by the files in and below it.
class InputPaths {
 public:
  /// `paths` must outlive it. Throws for a folder that has no file, or has `output` among its
  /// files.
  InputPaths(const std::vector<std::string>& paths, const std::string& output,
             const Layout& layout);

  [[nodiscard]] const std::vector<std::string>& get() const { return listed_ ? *listed_ : given_; }

 private:
  const std::vector<std::string>& given_;
  // Unset without a folder, since a copy of a long list takes memory.
  std::optional<std::vector<std::string>> listed_;
};

}  // namespace gpusort
