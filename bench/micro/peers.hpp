// Other sorts of (u64, u32) pairs, whose values are the keys' numbers. Each returns the seconds
// that the sort itself took, with the pairs ready in its memory.
#pragma once

#include <cstdint>
#include <span>

namespace gpusort::bench {

using Keys = std::span<const std::uint64_t>;

/// These two run on one thread. vqsort has no such pair, and sorts (u64, u64).
double time_std_sort(Keys keys);
double time_vqsort(Keys keys);

/// These take keys in GPU memory.
double time_cub_radix_sort(Keys keys);
double time_cub_merge_sort(Keys keys);

}  // namespace gpusort::bench
