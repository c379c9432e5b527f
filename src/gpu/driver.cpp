#include "gpu/driver.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

#include "base/mention.hpp"
#include "gpu/runtime.hpp"
#include "gpusort/error.hpp"

namespace gpusort {
namespace {

/// A symbol of the CUDA driver. It converts to any function pointer, which is null if the driver
/// lacks the symbol.
struct Symbol {
  explicit Symbol(const char* name) {
    static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
    address = library != nullptr ? ::dlsym(library, name) : nullptr;
  }

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }

  void* address;
};

Symbol required_symbol(const char* name) {
  const Symbol symbol(name);
  if (symbol.address == nullptr) check(cudaErrorInsufficientDriver);
  return symbol;
}

}  // namespace

const Driver& Driver::get() {
  static const Driver driver{.retain_context = required_symbol("cuDevicePrimaryCtxRetain"),
                             .push_context = required_symbol("cuCtxPushCurrent_v2"),
                             .pop_context = required_symbol("cuCtxPopCurrent_v2"),
                             .current_context = required_symbol("cuCtxGetCurrent"),
                             .context_device = required_symbol("cuCtxGetDevice"),
                             .device_attribute = required_symbol("cuDeviceGetAttribute"),
                             .device_uuid = required_symbol("cuDeviceGetUuid_v2"),
                             .granularity = Symbol("cuMemGetAllocationGranularity"),
                             .reserve = Symbol("cuMemAddressReserve"),
                             .unreserve = Symbol("cuMemAddressFree"),
                             .create = Symbol("cuMemCreate"),
                             .release = Symbol("cuMemRelease"),
                             .map = Symbol("cuMemMap"),
                             .unmap = Symbol("cuMemUnmap"),
                             .set_access = Symbol("cuMemSetAccess")};
  return driver;
}

bool Driver::is_loaded() {
  const auto is_driver = [](dl_phdr_info* library, std::size_t /*size*/, void* /*context*/) {
    return std::string_view(library->dlpi_name).find("/libcuda.so") != std::string_view::npos ? 1
                                                                                              : 0;
  };
  return ::dl_iterate_phdr(is_driver, nullptr) != 0;
}

bool Driver::has_virtual_memory_calls() const {
  return granularity != nullptr && reserve != nullptr && unreserve != nullptr &&
         create != nullptr && release != nullptr && map != nullptr && unmap != nullptr &&
         set_access != nullptr;
}

void check(CUresult result) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw Error(ErrorCode::kGpu, "the GPU has run out of memory",
                "lower " + mention(Setting::kGpuMemory));
  }
  check(static_cast<cudaError_t>(result));  // The driver and the runtime share error numbers.
}

}  // namespace gpusort
