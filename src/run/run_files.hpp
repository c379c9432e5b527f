#pragma once

#include "io/file.hpp"

namespace gpusort {

/// The two files of runs that outlast their sort. It goes on at their ends.
class RunFiles {
 public:
  virtual ~RunFiles() = default;

  [[nodiscard]] virtual File open_data() const = 0;
  [[nodiscard]] virtual File open_index() const = 0;
};

}  // namespace gpusort
