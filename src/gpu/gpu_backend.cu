#include "gpu/gpu_backend.hpp"

#include <string>

#include "backend/basic_batch.hpp"
#include "base/mention.hpp"
#include "gpu/gpu_executor.cuh"
#include "gpu/regions.hpp"

namespace gpusort {
namespace {

/// One copy fills PCIe while the next is being issued.
constexpr unsigned kUploadLanes = 3;

/// Exists only to find out whether this build has code for the GPU.
__global__ void probe_kernel() {}

/// If `buffers` is null, the lanes have no buffers.
std::vector<Lane> make_lanes(const Device& device, unsigned count, u8* buffers = nullptr,
                             u64 piece_bytes = 0) {
  std::vector<Lane> lanes;
  for (u64 i = 0; i < count; ++i) lanes.push_back({Stream(device), buffers + i * piece_bytes});
  return lanes;
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Device& device, const Plan& plan, ThreadPool& pool, MemoryMeter& host_memory,
             MemoryMeter& gpu_memory, StageClock& clock)
      : host_memory_(host_memory),
        gpu_memory_(gpu_memory),
        kernels_(device),
        upload_lanes_(make_lanes(device, kUploadLanes)),
        lane_buffers_(make_device_region(kernels_, gpu_memory, plan.lane_bytes())),
        gather_lanes_(make_lanes(device, kGpuLanes, lane_buffers_->data(), plan.piece_bytes)),
        resources_{kernels_, gather_lanes_, pool, clock} {
    clock.set_tracer(nvtx_tracer());
    lane_buffers_->commit(plan.lane_bytes());
  }

  const char* name() const override { return "gpu"; }

  std::unique_ptr<Region> make_staging(u64 bytes, Staging use) override {
    return use == Staging::kUploadOnly
               ? make_write_combined_region(kernels_.device(), host_memory_, bytes)
               : make_pinned_region(kernels_.device(), host_memory_, bytes);
  }

  std::unique_ptr<Region> make_region(u64 capacity) override {
    return make_device_region(kernels_, gpu_memory_, capacity);
  }

  void upload(u8* target, Bytes source) override { copy(target, source.data(), source.size()); }

  void copy(u8* target, const u8* source, u64 bytes) override {
    const ObjectPool<Lane>::Handle lane = upload_lanes_.take();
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
  ObjectPool<Lane> upload_lanes_;
  std::unique_ptr<Region> lane_buffers_;
  ObjectPool<Lane> gather_lanes_;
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

u64 start_gpu(int device) {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && (device < 0 || device >= count)) {
    throw Error(ErrorCode::kGpu,
                "there is no GPU " + std::to_string(device) + " among the " +
                    std::to_string(count) + " found",
                mention(Setting::kDevices) + " counts from 0");
  }
  std::size_t free = 0;
  if (status == cudaSuccess) {
    const DeviceScope scope{Device(device)};
    cudaFuncAttributes attributes{};
    std::size_t total = 0;
    status = cudaMemGetInfo(&free, &total);
    if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe_kernel);
  }
  if (status == cudaSuccess) return free;
  cudaGetLastError();
  throw Error(ErrorCode::kGpu, "no usable GPU: " + reason_for(status),
              "use " + mention(Setting::kBackend, "cpu"));
}

std::unique_ptr<Backend> make_gpu_backend(int device, const Plan& plan, ThreadPool& pool,
                                          MemoryMeter& host_memory, MemoryMeter& gpu_memory,
                                          StageClock& clock) {
  return std::make_unique<GpuBackend>(Device(device), plan, pool, host_memory, gpu_memory, clock);
}

}  // namespace gpusort
