#pragma once

#include "files/file_sort.hpp"

namespace gpusort {

/// Does a job whose options name a resume folder: from the start, or from what that folder records.
/// Throws if the folder belongs to another sort.
[[nodiscard]] Stats sort_resumably(const FileJob& job);

}  // namespace gpusort
