#include "gpu/driver.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

#include "gpu/runtime.hpp"
#include "gpusort/error.hpp"

namespace gpusort {
namespace {

/// Converts to whichever function it is assigned to.
struct Symbol {
  explicit Symbol(const char* name) {
    static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
    address = library != nullptr ? ::dlsym(library, name) : nullptr;
    if (address == nullptr) check(cudaErrorInsufficientDriver);
  }

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }

  void* address;
};

}  // namespace

const Driver& Driver::get() {
  static const Driver driver{.retain_context = Symbol("cuDevicePrimaryCtxRetain"),
                             .push_context = Symbol("cuCtxPushCurrent_v2"),
                             .pop_context = Symbol("cuCtxPopCurrent_v2"),
                             .current_context = Symbol("cuCtxGetCurrent"),
                             .context_device = Symbol("cuCtxGetDevice"),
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

void check(CUresult result) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw Error(ErrorCode::kGpu, "the GPU has run out of memory; lower --gpu-memory");
  }
  check(static_cast<cudaError_t>(result));  // The two number their errors alike.
}

}  // namespace gpusort
