#include "gpu/regions.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>

#include "gpu/runtime.hpp"
#include "gpusort/error.hpp"
#include "plan/plan.hpp"

namespace gpusort {
namespace {

/// The driver's calls for virtual memory, which the runtime does not offer. They are looked up, so
/// that the program also starts where there is no driver.
class Driver {
  template <class Function>
  static Function* find(const char* name) {
    static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
    void* symbol = library != nullptr ? ::dlsym(library, name) : nullptr;
    if (symbol == nullptr) check(cudaErrorInsufficientDriver);
    return reinterpret_cast<Function*>(symbol);
  }

 public:
  static const Driver& get() {
    static const Driver driver;
    return driver;
  }

  decltype(cuMemAddressReserve)* reserve =
      find<decltype(cuMemAddressReserve)>("cuMemAddressReserve");
  decltype(cuMemAddressFree)* unreserve = find<decltype(cuMemAddressFree)>("cuMemAddressFree");
  decltype(cuMemCreate)* create = find<decltype(cuMemCreate)>("cuMemCreate");
  decltype(cuMemRelease)* release = find<decltype(cuMemRelease)>("cuMemRelease");
  decltype(cuMemMap)* map = find<decltype(cuMemMap)>("cuMemMap");
  decltype(cuMemUnmap)* unmap = find<decltype(cuMemUnmap)>("cuMemUnmap");
  decltype(cuMemSetAccess)* set_access = find<decltype(cuMemSetAccess)>("cuMemSetAccess");
};

class DeviceRegion final : public Region {
 public:
  DeviceRegion(MemoryMeter& meter, u64 capacity)
      : Region(meter, capacity), reserved_(round_up(capacity, kGpuPageBytes)) {
    check(cudaGetDevice(&location_.id));
    check_driver(driver_.reserve(&address_, reserved_, kGpuPageBytes, 0, 0));
    set_data(reinterpret_cast<u8*>(address_));  // NOLINT(performance-no-int-to-ptr)
  }

  ~DeviceRegion() override {
    cudaDeviceSynchronize();  // After a failure, kernels may still be running.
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
    const u64 end =
        std::min(round_up(std::max(wanted, committed + committed / 4), kGpuPageBytes), reserved_);
    const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                         .location = location_};
    CUmemGenericAllocationHandle memory{};
    check_driver(driver_.create(&memory, end - committed, &properties, 0));
    const CUresult mapped = driver_.map(address_ + committed, end - committed, 0, memory, 0);
    driver_.release(memory);  // The mapping keeps it.
    check_driver(mapped);
    mapping_ends_.push_back(end);
    const CUmemAccessDesc access{location_, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    check_driver(driver_.set_access(address_ + committed, end - committed, &access, 1));
    return end;
  }

  static void check_driver(CUresult result) {
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      throw Error(ErrorCode::kGpu, "the GPU has run out of memory; lower --gpu-memory");
    }
    check(static_cast<cudaError_t>(result));  // The two number their errors alike.
  }

  const Driver& driver_ = Driver::get();
  const u64 reserved_;
  CUmemLocation location_{.type = CU_MEM_LOCATION_TYPE_DEVICE};
  CUdeviceptr address_ = 0;
  std::vector<u64> mapping_ends_;
};

class PinnedRegion final : public HostRegion {
 public:
  PinnedRegion(MemoryMeter& meter, u64 capacity) : HostRegion(meter, capacity) {
    commit(capacity);
    check(cudaHostRegister(data(), capacity, cudaHostRegisterPortable));
  }
  ~PinnedRegion() override { cudaHostUnregister(data()); }
};

class WriteCombinedRegion final : public Region {
 public:
  WriteCombinedRegion(MemoryMeter& meter, u64 capacity) : Region(meter, capacity) {
    commit(capacity);
    // CUDA does not promise page alignment.
    check(cudaHostAlloc(&allocation_, capacity + kPageBytes,
                        cudaHostAllocWriteCombined | cudaHostAllocPortable));
    set_data(align_up(static_cast<u8*>(allocation_), kPageBytes));
  }
  ~WriteCombinedRegion() override { cudaFreeHost(allocation_); }

 private:
  void* allocation_ = nullptr;
};

}  // namespace

std::unique_ptr<Region> make_device_region(MemoryMeter& meter, u64 capacity) {
  return std::make_unique<DeviceRegion>(meter, capacity);
}

std::unique_ptr<Region> make_pinned_region(MemoryMeter& meter, u64 capacity) {
  return std::make_unique<PinnedRegion>(meter, capacity);
}

std::unique_ptr<Region> make_write_combined_region(MemoryMeter& meter, u64 capacity) {
  return std::make_unique<WriteCombinedRegion>(meter, capacity);
}

}  // namespace gpusort
