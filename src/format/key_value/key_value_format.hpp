#pragma once

#include "format/format.hpp"

namespace gpusort {

/// A caller's own keys and values, for a Sorter.
extern const Format kKeyValueFormat;
/// The rows of an Arrow stream, which src/table/ turns into key-value records.
extern const Format kArrowFormat;

}  // namespace gpusort
