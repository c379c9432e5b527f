// What this process may use of the machine.
#pragma once

#include <string>

#include "base/types.hpp"

namespace gpusort {

/// The smaller of the affinity mask and the cgroups' CPU quota. `root` stands for "/" in tests.
[[nodiscard]] unsigned available_threads(const std::string& root = {});

/// The memory that is free or reclaimable, within the limits of this cgroup and its ancestors.
[[nodiscard]] u64 available_memory(const std::string& root = {});

/// The limit that leaves this process the least memory.
struct MemoryBound {
  u64 available = 0;
  /// Identifies the machine, cgroup or Slurm job. All processes under that limit see the same name.
  std::string name;
};

/// As `available_memory`, and also within Slurm's limit, which the kernel may not know of.
[[nodiscard]] MemoryBound memory_bound(const std::string& root = {});

/// The most that a sort may plan to map: the machine's memory, within `ulimit -v` and `-d`.
[[nodiscard]] u64 mappable_memory();

/// Whether an NVIDIA driver is loaded. Does not initialise CUDA.
[[nodiscard]] bool machine_has_gpu();

/// Returns a random 64-bit number, for use as a unique id across processes.
[[nodiscard]] u64 draw_token();

/// How many more files this process may open, up to `wanted`.
[[nodiscard]] u64 spare_descriptors(u64 wanted);

}  // namespace gpusort
