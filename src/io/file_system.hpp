// What differs between file systems.
#pragma once

#include <string>

#include "base/types.hpp"

namespace gpusort {

/// A snapshot of a file system's properties. If `statfs` fails, the defaults describe a plain disk
/// with unlimited space.
struct FileSystem {
  [[nodiscard]] static FileSystem of(int descriptor);
  [[nodiscard]] static FileSystem of(const std::string& path);

  u64 free_bytes = kUnlimited;
  u64 most_free_bytes = kUnlimited;  ///< Includes root's reserve, if we are root.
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
