// Stands in for this folder in a build without CUDA.
#include "base/errors.hpp"
#include "gpu/gpu_backend.hpp"

namespace gpusort {

u64 start_gpu() {
  throw Error(ErrorCode::kGpu,
              "this build has no GPU backend; build again with nvcc, or use --backend cpu");
}

std::unique_ptr<Backend> make_gpu_backend(const Plan& /*plan*/, ThreadPool& /*pool*/,
                                          MemoryMeter& /*host_memory*/, MemoryMeter& /*gpu_memory*/,
                                          StageClock& /*clock*/) {
  throw_internal_error("the GPU was started");
}

}  // namespace gpusort
