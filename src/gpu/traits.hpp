// How GPUs differ in their memory.
#pragma once

#include <optional>
#include <string>

namespace gpusort {

struct GpuTraits {
  std::string id;                  ///< The same in every process, whichever GPUs that sees.
  bool is_integrated = false;      ///< Whether its memory is the host's, as on a Jetson.
  bool has_virtual_memory = true;  ///< Whether it maps pages of `kGpuPageBytes`. Some vGPUs do not.
};

/// Asks a GPU that was started.
[[nodiscard]] GpuTraits gpu_traits(int device);

/// For tests: makes every GPU seem to have `traits`, or its own again. No sort may be running.
void play_gpu_traits(std::optional<GpuTraits> traits);

}  // namespace gpusort
