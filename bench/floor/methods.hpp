// The ways to read or write a file that compete to set the floor.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gpusort::bench {

enum class Direction { kRead, kWrite };

enum class Engine {
  kThreads,  ///< `pread` or `pwrite`, on a thread for each lane.
  kUring,    ///< One ring, with a request in flight for each lane.
  kMapping,  ///< Writes only: a thread for each lane copies into a shared mapping.
};

/// When a file that is being written gets its space from `fallocate`.
enum class Reserve { kNever, kFirst, kByBlock, kHugePagesByBlock };

struct Method {
  Engine engine;
  unsigned lanes;  ///< Blocks under way at once.
  std::size_t block_size;
  bool direct = false;
  Reserve reserve = Reserve::kNever;

  /// Returns a description such as "io_uring, 32 x 1 MiB, O_DIRECT".
  [[nodiscard]] std::string name() const;
};

/// Returns the methods worth trying on the file system that holds `path`.
[[nodiscard]] std::vector<Method> methods_for(const std::string& path, Direction direction,
                                              unsigned threads);

}  // namespace gpusort::bench
