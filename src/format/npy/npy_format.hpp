#pragma once

#include "format/format.hpp"

namespace gpusort {

/// The rows of a NumPy array, whose keys come from its dtype.
extern const Format kNpyFormat;

}  // namespace gpusort
