#include "gpu/traits.hpp"

#include <string_view>

#include "gpu/driver.hpp"
#include "gpu/runtime.hpp"
#include "plan/plan.hpp"

namespace gpusort {
namespace {

std::optional<GpuTraits> played_traits;

std::string uuid_of(int device) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  CUuuid uuid{};
  if (Driver::get().device_uuid(&uuid, device) != CUDA_SUCCESS) return std::to_string(device);
  std::string text;
  for (const char byte : uuid.bytes) {
    text += kDigits[static_cast<u8>(byte) / 16];
    text += kDigits[static_cast<u8>(byte) % 16];
  }
  return text;
}

/// A driver that does not know the attribute does not have the feature.
bool has_feature(int device, CUdevice_attribute attribute) {
  int value = 0;
  return Driver::get().device_attribute(&value, attribute, device) == CUDA_SUCCESS && value != 0;
}

bool can_map_pages(int device) {
  const Driver& driver = Driver::get();
  if (!driver.has_virtual_memory_calls() ||
      !has_feature(device, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)) {
    return false;
  }
  const DeviceScope scope{Device(device)};
  const CUmemAllocationProp properties{
      .type = CU_MEM_ALLOCATION_TYPE_PINNED,
      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
  std::size_t granularity = 0;
  return driver.granularity(&granularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) ==
             CUDA_SUCCESS &&
         granularity > 0 && kGpuPageBytes % granularity == 0;
}

}  // namespace

GpuTraits gpu_traits(int device) {
  if (played_traits) return *played_traits;
  return {.id = uuid_of(device),
          .is_integrated = has_feature(device, CU_DEVICE_ATTRIBUTE_INTEGRATED),
          .has_virtual_memory = can_map_pages(device)};
}

void play_gpu_traits(std::optional<GpuTraits> traits) { played_traits = std::move(traits); }

}  // namespace gpusort
