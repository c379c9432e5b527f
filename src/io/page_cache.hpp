#pragma once

#include "io/file.hpp"

namespace gpusort {

/// Whether most of `file` is in the page cache, judged by samples.
[[nodiscard]] bool is_mostly_cached(const File& file);

}  // namespace gpusort
