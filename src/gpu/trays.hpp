#pragma once

#include <memory>

#include "backend/tray.hpp"
#include "base/memory.hpp"
#include "gpu/runtime.hpp"

namespace gpusort {

struct GpuResources;

/// A coder that takes at most `bytes` of the GPU, and has no codec unless nvCOMP is installed.
[[nodiscard]] std::unique_ptr<ExtentCoder> make_nvcomp_coder(const Device& device,
                                                             MemoryMeter& meter, u64 bytes);

[[nodiscard]] std::unique_ptr<Tray> make_gpu_tray(const GpuResources& gpu,
                                                  std::unique_ptr<Region> memory,
                                                  std::shared_ptr<ExtentCoder> coder);

}  // namespace gpusort
