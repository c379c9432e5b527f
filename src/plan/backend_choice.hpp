#pragma once

#include "plan/plan.hpp"

namespace gpusort {

/// Whether a GPU is expected to finish sooner than the budget's threads would, with the start of
/// CUDA counted. If the budget has no cap for it, the GPU's memory is taken to be ample.
[[nodiscard]] bool gpu_pays_off(const Workload& workload, const Budget& budget);

}  // namespace gpusort
