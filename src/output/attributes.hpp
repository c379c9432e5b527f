#pragma once

#include <string>

#include "io/file.hpp"

namespace gpusort {

/// Gives `fresh` the owner, mode, access list and other extended attributes of the file at
/// `old_path`, whose status is `old`. Returns false if it could not give `fresh` the same owner and
/// permissions.
[[nodiscard]] bool adopt_attributes(const File& fresh, const std::string& old_path,
                                    const struct stat& old);

}  // namespace gpusort
