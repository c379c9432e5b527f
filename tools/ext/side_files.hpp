// Small files that flags name. Each function throws Error if it cannot use its file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpusort::cli {

/// Returns the names in the file of --files0-from, each of which ends in a NUL or at the end.
[[nodiscard]] std::vector<std::string> read_file_list(const std::string& path);

/// Returns the first column of the file of --list or --genome.
[[nodiscard]] std::vector<std::string> read_first_column(const std::string& path);

/// Returns a seed made of the first 16 bytes of the file of --random-source.
[[nodiscard]] std::uint64_t read_seed(const std::string& path);

}  // namespace gpusort::cli
