#pragma once

#include <string>

#include "check/layout.hpp"

namespace gpusort::bench {

/// Reads the file at `path`, or standard input for "-", once and in small chunks on all `threads`.
/// A last line needs no newline. Throws if reading fails, or if the input ends inside a fixed
/// record or between quotes.
[[nodiscard]] Summary scan(const std::string& path, const Layout& layout, unsigned threads);

}  // namespace gpusort::bench
