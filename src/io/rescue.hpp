// While a result is copied over an old output, it has a visible name of its own: its *rescue path*.
// A file that is found there holds the whole result of a copy that was cut off.
#pragma once

#include <optional>
#include <string>

#include "io/file.hpp"

namespace gpusort {

/// The rescue path in `folder` for the output `target`, which is no symbolic link.
[[nodiscard]] std::string rescue_path(const std::string& target, const std::string& folder);

/// The advice that follows an output's name in a message while its `rescue` file exists.
[[nodiscard]] std::string rescue_advice(const std::string& rescue);

/// While it is copied over, a file names its `rescue` in an extended attribute, if it can have one.
/// So it is known as half replaced under all of its names.
void mark_half_replaced(const File& file, const std::string& rescue);
void unmark_half_replaced(const File& file);

/// Returns the rescue file that the mark of `path` names, or else one beside it, if that exists.
[[nodiscard]] std::optional<std::string> rescue_of_input(const std::string& path);

/// Throws for an input that has a rescue path, since its records may be mixed up.
[[noreturn]] void refuse_half_replaced(const std::string& input, const std::string& rescue);

}  // namespace gpusort
