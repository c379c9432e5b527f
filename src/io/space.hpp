// Finding out ahead whether files will fit.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/types.hpp"

namespace gpusort {

/// Space that a sort will take on the file system of some path.
struct SpaceNeed {
  std::string path;
  u64 bytes = 0;        ///< The upper bound.
  u64 least_bytes = 0;  ///< The lower bound.
  std::string remedy;
};

/// What the file system of `path` can still take. A tmpfs counts as memory.
[[nodiscard]] u64 free_space(const std::string& path);

/// Whether the file system of `path` could take a sort's output and its runs, of `bytes` each, with
/// as much to spare.
[[nodiscard]] inline bool has_ample_room(const std::string& path, u64 bytes) {
  return free_space(path) / 3 >= bytes;
}

/// Throws if `need` surely exceeds `free`, and calls `note` if it might.
void check_space(const SpaceNeed& need, u64 free,
                 const std::function<void(const std::string&)>& note);

/// Checks simultaneous needs against the free space. Needs on one file system add up.
void check_space(std::span<const SpaceNeed> needs,
                 const std::function<void(const std::string&)>& note);

[[nodiscard]] bool share_file_system(const std::string& path, const std::string& other);

}  // namespace gpusort
