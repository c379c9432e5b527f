#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace gpusort {

/// The folder that holds `path`.
[[nodiscard]] std::string folder_of(const std::string& path);

/// Creates a folder and any missing parents.
void create_folder(const std::string& path);

/// Returns nothing if the folder is not readable, which can be true even of a writable one.
[[nodiscard]] std::optional<File> try_open_folder(const std::string& path);
/// Makes the names in a folder durable, if it may be read.
void sync_folder(const std::string& path);

/// Lists the names in a folder. A missing folder gives an empty list.
[[nodiscard]] std::vector<std::string> names_in(const std::string& path);
/// Removes a file, or a folder with all in it, as far as it can.
void try_remove_all(const std::string& path);

/// Syncs the ancestors of `folder` on its file system, so that its path is durable.
void sync_way_to(const File& folder);

}  // namespace gpusort
