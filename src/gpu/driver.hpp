#pragma once

#include <cuda.h>

namespace gpusort {

/// The driver's calls for contexts and virtual memory, which the runtime does not offer. They are
/// looked up at run time, so that the program also starts where there is no driver.
struct Driver {
  /// Throws Error if there is no driver, or if it is too old.
  static const Driver& get();
  /// Whether some part of this process has loaded the driver.
  static bool is_loaded();

  [[nodiscard]] bool has_virtual_memory_calls() const;

  decltype(cuDevicePrimaryCtxRetain)* retain_context;
  decltype(cuCtxPushCurrent)* push_context;
  decltype(cuCtxPopCurrent)* pop_context;
  decltype(cuCtxGetCurrent)* current_context;
  decltype(cuCtxGetDevice)* context_device;
  decltype(cuDeviceGetAttribute)* device_attribute;
  decltype(cuDeviceGetUuid)* device_uuid;

  // The calls for virtual memory. Each is null if the driver lacks it.
  decltype(cuMemGetAllocationGranularity)* granularity;
  decltype(cuMemAddressReserve)* reserve;
  decltype(cuMemAddressFree)* unreserve;
  decltype(cuMemCreate)* create;
  decltype(cuMemRelease)* release;
  decltype(cuMemMap)* map;
  decltype(cuMemUnmap)* unmap;
  decltype(cuMemSetAccess)* set_access;
};

/// Throws Error unless `result` is success.
void check(CUresult result);

}  // namespace gpusort
