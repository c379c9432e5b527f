#include "gpu/trays.hpp"

#include "backend/basic_tray.hpp"
#include "gpu/gpu_executor.cuh"

namespace gpusort {

std::unique_ptr<Tray> make_gpu_tray(const GpuResources& gpu, std::unique_ptr<Region> memory,
                                    std::shared_ptr<ExtentCoder> coder) {
  return std::make_unique<BasicTray<GpuExecutor>>(
      std::move(memory), [&](Arena& workspace) { return GpuExecutor(gpu, workspace); },
      std::move(coder), gpu.clock);
}

}  // namespace gpusort
