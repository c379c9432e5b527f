// The two ways of extents from a sorted batch into the spill store.
#pragma once

#include <vector>

#include "pipeline/session.hpp"

namespace gpusort {

/// Extents that lie side by side in a batch's result, and have only their raw sizes so far.
struct Storing {
  Session& session;
  const Batch& batch;
  Worker& worker;
  u64 offset = 0;  ///< Where the first starts.
  std::vector<Extent*> extents;
  TaskGroup& tasks;  ///< Once it is idle, all extents are filled in and the batch is not needed.
};

/// Gathers piece by piece into host memory, where the pool's threads compress and checksum.
void store_through_host(const Storing& storing);

/// Gathers, compresses and checksums a tray at a time on the GPU. The host only moves the result.
void store_through_trays(const Storing& storing, Packing codec);

}  // namespace gpusort
