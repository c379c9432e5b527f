// The command line.
#pragma once

#include <optional>
#include <string>

#include "dataset.hpp"

namespace gpusort::gen {

struct Options {
  Recipe recipe;
  std::string output;  ///< "-" is standard output.
  unsigned threads = 1;
};

/// Returns nothing if the arguments ask for help. Throws Error if they make no sense.
[[nodiscard]] std::optional<Options> parse_options(int argc, const char* const* argv);

/// Returns the text of `--help`.
[[nodiscard]] std::string help();

}  // namespace gpusort::gen
