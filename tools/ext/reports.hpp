// What the program writes beside the sorted data.
#pragma once

#include <string>

#include "command.hpp"

namespace gpusort::cli {

/// "sort" if the program was started under that name, and otherwise its own.
[[nodiscard]] std::string program_name();

/// Prints a line, which is escaped already, on standard error after the program's name.
void tell(const std::string& message);

/// Writes `text` to a file, or to standard output for "-". Throws Error if it cannot.
void write_text(const std::string& path, const std::string& text);

/// Throws now, not after the sort, if the file of `--stats` cannot be written or is an input or the
/// output.
void check_stats_file(const Command& command, const std::string& path);

[[nodiscard]] std::string describe(const Forecast& forecast);
[[nodiscard]] std::string describe(const std::string& input, const Disorder& disorder);

}  // namespace gpusort::cli
