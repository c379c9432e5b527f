// How GPUs differ in their memory.
#pragma once

#include <optional>
#include <string>

namespace gpusort {

struct GpuTraits {
  std::string id;              ///< Identifies the GPU in every process, whichever GPUs are visible.
  bool is_integrated = false;  ///< Whether its memory is the host's, as on a Jetson.
  bool has_virtual_memory = true;  ///< Whether it maps pages of `kGpuPageBytes`. Some vGPUs do not.
};

/// Returns the traits of a GPU that `start_gpu` has started.
[[nodiscard]] GpuTraits gpu_traits(int device);

/// For tests: makes every GPU seem to have `traits`, or its real ones again if `traits` is empty.
/// No sort may be running.
void play_gpu_traits(std::optional<GpuTraits> traits);

}  // namespace gpusort
