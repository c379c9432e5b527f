// What differs between file systems.
#pragma once

#include <string>

#include "base/types.hpp"

namespace gpusort {

/// A file system, as of one look at it. One that cannot be asked counts as a plain disk with room.
struct FileSystem {
  [[nodiscard]] static FileSystem of(int descriptor);
  [[nodiscard]] static FileSystem of(const std::string& path);

  u64 free_bytes = kUnlimited;
  u64 most_free_bytes = kUnlimited;  ///< With the reserve that only root may use, if we are root.
  bool in_memory = false;            ///< A tmpfs or the like, with no device behind it.
  bool copies_on_write = false;      ///< Overwriting takes new space, which cannot be reserved.
  bool always_clones = false;        ///< Any two of its files can share their blocks.
};

[[nodiscard]] inline bool is_in_memory(const std::string& path) {
  return FileSystem::of(path).in_memory;
}

/// Whether the file system may compress what is written to an open file or folder.
[[nodiscard]] bool may_be_compressed(int descriptor);

}  // namespace gpusort
