#include "gpu/regions.hpp"

#include <algorithm>

#include "gpu/driver.hpp"
#include "gpu/runtime.hpp"
#include "gpu/traits.hpp"
#include "plan/plan.hpp"

namespace gpusort {
namespace {

class DeviceRegion final : public Region {
 public:
  DeviceRegion(const Stream& kernels, MemoryMeter& meter, u64 capacity)
      : Region(meter, capacity), kernels_(kernels), reserved_(round_up(capacity, kGpuPageBytes)) {
    const DeviceScope scope(kernels_.device());
    check(driver_.reserve(&address_, reserved_, kGpuPageBytes, 0, 0));
    set_data(reinterpret_cast<u8*>(address_));  // NOLINT(performance-no-int-to-ptr)
  }

  ~DeviceRegion() override {
    const DeviceScope scope(kernels_.device());
    cudaStreamSynchronize(kernels_.get());  // After a failure, kernels may still be running.
    u64 begin = 0;
    for (const u64 end : mapping_ends_) {
      driver_.unmap(address_ + begin, end - begin);
      begin = end;
    }
    driver_.unreserve(address_, reserved_);
  }

 private:
  /// Grows by a quarter at least, to keep the mappings few.
  u64 extend(u64 committed, u64 wanted) override {
    const DeviceScope scope(kernels_.device());
    const u64 end =
        std::min(round_up(std::max(wanted, committed + committed / 4), kGpuPageBytes), reserved_);
    const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                         .location = location_};
    CUmemGenericAllocationHandle memory{};
    check(driver_.create(&memory, end - committed, &properties, 0));
    const CUresult mapped = driver_.map(address_ + committed, end - committed, 0, memory, 0);
    driver_.release(memory);  // The mapping keeps the memory alive.
    check(mapped);
    mapping_ends_.push_back(end);
    const CUmemAccessDesc access{location_, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    check(driver_.set_access(address_ + committed, end - committed, &access, 1));
    return end;
  }

  const Driver& driver_ = Driver::get();
  const Stream& kernels_;
  const u64 reserved_;
  CUmemLocation location_{.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = kernels_.device().ordinal};
  CUdeviceptr address_ = 0;
  std::vector<u64> mapping_ends_;
};

/// For a GPU without virtual memory. A region never moves, so this one takes its capacity at once.
class PlainDeviceRegion final : public Region {
 public:
  PlainDeviceRegion(const Stream& kernels, MemoryMeter& meter, u64 capacity)
      : Region(meter, capacity), kernels_(kernels), allocated_(round_up(capacity, kGpuPageBytes)) {
    commit(capacity);
    const DeviceScope scope(kernels_.device());
    void* address = nullptr;
    const cudaError_t status = cudaMalloc(&address, allocated_);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // Clears the error.
      check(CUDA_ERROR_OUT_OF_MEMORY);
    }
    check(status);
    set_data(static_cast<u8*>(address));
  }

  ~PlainDeviceRegion() override {
    const DeviceScope scope(kernels_.device());
    cudaStreamSynchronize(kernels_.get());  // After a failure, kernels may still be running.
    cudaFree(data());
  }

 private:
  u64 extend(u64 /*committed*/, u64 /*wanted*/) override { return allocated_; }

  const Stream& kernels_;
  const u64 allocated_;
};

class PinnedRegion final : public HostRegion {
 public:
  PinnedRegion(const Device& device, MemoryMeter& meter, u64 capacity)
      : HostRegion(meter, capacity), device_(device) {
    commit(capacity);
    const DeviceScope scope(device_);
    check(cudaHostRegister(data(), capacity, cudaHostRegisterPortable));
  }
  ~PinnedRegion() override {
    const DeviceScope scope(device_);
    cudaHostUnregister(data());
  }

 private:
  Device device_;
};

class WriteCombinedRegion final : public Region {
 public:
  WriteCombinedRegion(const Device& device, MemoryMeter& meter, u64 capacity)
      : Region(meter, capacity), device_(device) {
    commit(capacity);
    const DeviceScope scope(device_);
    // CUDA does not promise page alignment.
    check(cudaHostAlloc(&allocation_, capacity + kPageBytes,
                        cudaHostAllocWriteCombined | cudaHostAllocPortable));
    set_data(align_up(static_cast<u8*>(allocation_), kPageBytes));
  }
  ~WriteCombinedRegion() override {
    const DeviceScope scope(device_);
    cudaFreeHost(allocation_);
  }

 private:
  Device device_;
  void* allocation_ = nullptr;
};

}  // namespace

std::unique_ptr<Region> make_device_region(const Stream& kernels, MemoryMeter& meter,
                                           u64 capacity) {
  if (!gpu_traits(kernels.device().ordinal).has_virtual_memory)
    return std::make_unique<PlainDeviceRegion>(kernels, meter, capacity);
  return std::make_unique<DeviceRegion>(kernels, meter, capacity);
}

std::unique_ptr<Region> make_pinned_region(const Device& device, MemoryMeter& meter, u64 capacity) {
  return std::make_unique<PinnedRegion>(device, meter, capacity);
}

std::unique_ptr<Region> make_write_combined_region(const Device& device, MemoryMeter& meter,
                                                   u64 capacity) {
  return std::make_unique<WriteCombinedRegion>(device, meter, capacity);
}

}  // namespace gpusort
