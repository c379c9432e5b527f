// Many editors end a file with LF, also one whose other lines end in CR alone.
#pragma once

#include "io/input.hpp"

namespace gpusort {

/// Has `input` give a CR in place of such an LF. Returns whether it is known to have one.
bool end_with_cr(Input& input);

}  // namespace gpusort
