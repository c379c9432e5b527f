#pragma once

#include <string_view>

namespace gpusort::gen {

/// A value, and its name on the command line.
template <typename T>
struct Choice {
  std::string_view name;
  T value;
};

}  // namespace gpusort::gen
