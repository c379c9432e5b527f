#pragma once

#include "format/format.hpp"

namespace gpusort {

/// Lines, with GNU sort's keys.
extern const Format kLinesFormat;

}  // namespace gpusort
