// JSON Lines: one value on each line, with keys that are paths into it.
#pragma once

#include "format/format.hpp"

namespace gpusort {

extern const Format kJsonLinesFormat;

}  // namespace gpusort
