// What Slurm tells a job through its environment.
#pragma once

#include <string>

#include "base/types.hpp"

namespace gpusort {

struct SlurmJob {
  std::string id;
  u64 memory_bytes = kUnlimited;  ///< What the whole job may use on this node.
};

/// The job that this process belongs to. Outside of one, or if it was given all of the node's
/// memory, it has no limit. A variable that cannot be parsed counts as unset.
[[nodiscard]] SlurmJob slurm_job();

}  // namespace gpusort
