#pragma once

#include "format/format.hpp"

namespace gpusort {

/// A caller's own keys and values, for a Sorter.
extern const Format kKeyValueFormat;

}  // namespace gpusort
