// One stable pass of an 8-bit radix sort: count, prefix sum, scatter.
#pragma once

#include <array>

#include "backend/pair.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

inline constexpr u32 kBuckets = 256;

/// The start of each bucket, then the end of the last.
using BucketStarts = std::array<u32, kBuckets + 1>;

/// Moves the pairs [begin, end) of `source` to the same range of `target`, ordered by the 8 bits
/// of their words from bit `shift` up. The range is split among `parts` threads of `pool`.
[[nodiscard]] BucketStarts radix_pass(const Pair* source, Pair* target, u32 begin, u32 end,
                                      u32 shift, ThreadPool& pool, u32 parts);

}  // namespace gpusort
