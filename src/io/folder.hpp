#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace gpusort {

/// The folder that holds `path`.
[[nodiscard]] std::string folder_of(const std::string& path);

/// Creates it and those above it, if need be.
void create_folder(const std::string& path);

/// Returns nothing if it may not be read, as can be with a folder that may be written.
[[nodiscard]] std::optional<File> try_open_folder(const std::string& path);
/// Makes the names in a folder durable, if it may be read.
void sync_folder(const std::string& path);

/// A folder that is missing has none.
[[nodiscard]] std::vector<std::string> names_in(const std::string& path);
/// Removes a file, or a folder with all in it, as far as it can.
void try_remove_all(const std::string& path);

/// Makes the way from the root of its file system to a folder durable.
void sync_way_to(const File& folder);

}  // namespace gpusort
