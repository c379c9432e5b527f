// The three kinds of memory that the GPU backend uses.
#pragma once

#include <memory>

#include "base/memory.hpp"
#include "gpu/runtime.hpp"

namespace gpusort {

/// GPU memory. Addresses are reserved at once and backed as they are committed, so a sort takes no
/// more than its input needs even where that is not known ahead. On a GPU without virtual
/// memory the whole capacity is allocated and metered at once. `kernels` must outlive it.
[[nodiscard]] std::unique_ptr<Region> make_device_region(const Stream& kernels, MemoryMeter& meter,
                                                         u64 capacity);

/// Pinned host memory. Pinning huge pages that exist already is several times faster than
/// `cudaHostAlloc`.
[[nodiscard]] std::unique_ptr<Region> make_pinned_region(const Device& device, MemoryMeter& meter,
                                                         u64 capacity);

/// Pinned, write-combined host memory. PCIe reads it without snooping the caches, and the host
/// reads it very slowly.
[[nodiscard]] std::unique_ptr<Region> make_write_combined_region(const Device& device,
                                                                 MemoryMeter& meter, u64 capacity);

}  // namespace gpusort
