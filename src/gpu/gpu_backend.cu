#include "gpu/gpu_backend.hpp"

#include <map>
#include <mutex>
#include <string>

#include "backend/basic_builder.hpp"
#include "base/mention.hpp"
#include "gpu/gpu_executor.cuh"
#include "gpu/regions.hpp"
#include "gpu/trays.hpp"

namespace gpusort {
namespace {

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
        upload_lanes_(make_lanes(device, kGpuUploadLanes)),
        lane_buffers_(make_device_region(kernels_, gpu_memory, plan.lane_bytes())),
        gather_lanes_(make_lanes(device, kGpuLanes, lane_buffers_->data(), plan.piece_bytes)),
        pool_(pool),
        clock_(clock) {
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
    const auto busy = clock_.busy(Stage::kUpload);
    lane->stream.copy(target, source, bytes);
  }

  void download(u8* target, const u8* source, u64 bytes) override {
    const ObjectPool<Lane>::Handle lane = gather_lanes_.take();
    const auto busy = clock_.busy(Stage::kDownload);
    lane->stream.copy(target, source, bytes);
  }

  std::vector<std::unique_ptr<Tray>> make_trays(const Plan& plan) override {
    std::shared_ptr<ExtentCoder> coder;
    if (plan.coder_bytes > 0)
      coder = make_nvcomp_coder(kernels_.device(), gpu_memory_, plan.coder_bytes);
    std::vector<std::unique_ptr<Tray>> trays;
    while (trays.size() < kGpuTrays) {
      std::unique_ptr<Region> memory = make_region(plan.tray_bytes);
      const GpuResources resources = resources_for(memory.get());
      trays.push_back(make_gpu_tray(resources, std::move(memory), coder));
    }
    return trays;
  }

  std::unique_ptr<Batch> open(const BatchRules& rules, const Load& load,
                              Arena& workspace) override {
    return std::make_unique<BasicBatch<GpuExecutor>>(
        GpuExecutor(resources_for(&workspace), workspace), clock_, rules, load);
  }

  std::unique_ptr<BatchBuilder> begin(const BatchRules& rules, const Volume& room,
                                      Arena& workspace) override {
    return std::make_unique<BasicBuilder<GpuExecutor>>(
        GpuExecutor(resources_for(&workspace), workspace), clock_, rules, room);
  }

 private:
  /// Each workspace has a stream of its own, so that the steps of neighbouring batches do not wait
  /// for each other.
  GpuResources resources_for(const void* workspace) {
    const std::lock_guard lock(mutex_);
    return {streams_.try_emplace(workspace, kernels_.device()).first->second, gather_lanes_, pool_,
            clock_};
  }

  MemoryMeter& host_memory_;
  MemoryMeter& gpu_memory_;
  Stream kernels_;
  ObjectPool<Lane> upload_lanes_;
  std::unique_ptr<Region> lane_buffers_;
  ObjectPool<Lane> gather_lanes_;
  ThreadPool& pool_;
  StageClock& clock_;
  std::mutex mutex_;
  std::map<const void*, Stream> streams_;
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
