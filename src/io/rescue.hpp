// While a result is copied over an old output, it has a visible name of its own: its *rescue path*.
// A file that is found there holds the whole result of a copy that was cut off.
#pragma once

#include <string>

namespace gpusort {

/// The rescue path in `folder` for the output `target`, which is no symbolic link.
[[nodiscard]] std::string rescue_path(const std::string& target, const std::string& folder);

/// The advice that follows an output's name in a message while its `rescue` file exists.
[[nodiscard]] std::string rescue_advice(const std::string& rescue);

/// Throws for an input that has a rescue path, since its records may be mixed up.
[[noreturn]] void refuse_half_replaced(const std::string& input, const std::string& rescue);

}  // namespace gpusort
