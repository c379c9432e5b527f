#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpusort {

/// Returns `inputs` with each folder replaced by the files in and below it, or nothing if there is
/// no folder. It leaves out `own_folder`, where the sort keeps its progress. Throws for a folder
/// that has no file, or has `output` among its files.
[[nodiscard]] std::optional<std::vector<std::string>> list_folders(
    const std::vector<std::string>& inputs, const std::string& output,
    const std::string& own_folder);

}  // namespace gpusort
