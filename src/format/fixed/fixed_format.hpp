#pragma once

#include "format/format.hpp"

namespace gpusort {

/// Records of one size, with keys at byte offsets.
extern const Format kFixedFormat;

}  // namespace gpusort
