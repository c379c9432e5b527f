#pragma once

#include <span>
#include <string>

#include "check/layout.hpp"

namespace gpusort::bench {

/// Returns the summary of the records of all `paths`, of which there is at least one, end to end.
/// Reads each file, or standard input for "-", once and in small chunks on all `threads`.
/// A last line needs no newline. Throws if reading fails, if a file ends inside a fixed record or
/// between quotes, or if the files' headers differ.
[[nodiscard]] Summary scan(std::span<const std::string> paths, const Layout& layout,
                           unsigned threads);

}  // namespace gpusort::bench
