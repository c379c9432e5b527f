#include "gpu/gpu_backend.hpp"

#include <string>

#include "backend/basic_batch.hpp"
#include "gpu/gpu_executor.cuh"
#include "gpu/regions.hpp"

namespace gpusort {
namespace {

/// One copy fills PCIe while the next is being issued.
constexpr unsigned kUploadLanes = 3;

/// Exists only to find out whether this build has code for the GPU.
__global__ void probe_kernel() {}

std::vector<Lane> make_gather_lanes(u8* buffers, u64 piece_bytes) {
  std::vector<Lane> lanes(kGpuLanes);
  for (u64 i = 0; i < lanes.size(); ++i) lanes[i].buffer = buffers + i * piece_bytes;
  return lanes;
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Plan& plan, ThreadPool& pool, MemoryMeter& host_memory, MemoryMeter& gpu_memory,
             StageClock& clock)
      : host_memory_(host_memory),
        gpu_memory_(gpu_memory),
        lane_buffers_(make_device_region(gpu_memory, plan.lane_bytes())),
        gather_lanes_(make_gather_lanes(lane_buffers_->data(), plan.piece_bytes)),
        resources_{kernels_, gather_lanes_, pool, clock} {
    clock.set_tracer(nvtx_tracer());
    lane_buffers_->commit(plan.lane_bytes());
  }

  const char* name() const override { return "gpu"; }

  std::unique_ptr<Region> make_staging(u64 bytes, Staging use) override {
    return use == Staging::kUploadOnly ? make_write_combined_region(host_memory_, bytes)
                                       : make_pinned_region(host_memory_, bytes);
  }

  std::unique_ptr<Region> make_region(u64 capacity) override {
    return make_device_region(gpu_memory_, capacity);
  }

  void upload(u8* target, Bytes source) override { copy(target, source.data(), source.size()); }

  void copy(u8* target, const u8* source, u64 bytes) override {
    const Turns<Lane>::Turn lane = upload_lanes_.take();
    const auto busy = resources_.clock.busy(Stage::kUpload);
    lane->stream.copy(target, source, bytes);
  }

  std::unique_ptr<Batch> open(const BatchRules& rules, const Load& load,
                              Arena& workspace) override {
    return std::make_unique<BasicBatch<GpuExecutor>>(GpuExecutor(resources_, workspace),
                                                     resources_.clock, rules, load);
  }

 private:
  MemoryMeter& host_memory_;
  MemoryMeter& gpu_memory_;
  Stream kernels_;
  Turns<Lane> upload_lanes_{std::vector<Lane>(kUploadLanes)};
  std::unique_ptr<Region> lane_buffers_;
  Turns<Lane> gather_lanes_;
  GpuResources resources_;
};

std::string reason_for(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver is too old for CUDA " + std::to_string(CUDART_VERSION / 1000);
  }
  return cudaGetErrorString(status);
}

}  // namespace

u64 start_gpu() {
  cudaFuncAttributes attributes{};
  std::size_t free = 0;
  std::size_t total = 0;
  cudaError_t status = cudaMemGetInfo(&free, &total);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe_kernel);
  if (status == cudaSuccess) return free;
  cudaGetLastError();
  throw Error(ErrorCode::kGpu, "no usable GPU: " + reason_for(status) + "; use --backend cpu");
}

std::unique_ptr<Backend> make_gpu_backend(const Plan& plan, ThreadPool& pool,
                                          MemoryMeter& host_memory, MemoryMeter& gpu_memory,
                                          StageClock& clock) {
  return std::make_unique<GpuBackend>(plan, pool, host_memory, gpu_memory, clock);
}

}  // namespace gpusort
