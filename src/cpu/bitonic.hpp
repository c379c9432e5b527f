#pragma once

#include <vector>

#include "base/types.hpp"

namespace gpusort {

/// `bitonic_sort` may write to this many elements past the end.
inline constexpr u32 kMaxLanes = 8;

/// Sorts by a bitonic network in the widest vectors that this processor has. Each element is a key
/// in its high bits with a payload below, so one minimum and one maximum move both.
void bitonic_sort(u64* elements, u32 size);

/// The versions of `bitonic_sort` for each instruction set that this processor has, the widest
/// last.
using VectorNetwork = void (*)(u64* elements, u32 size);
[[nodiscard]] std::vector<VectorNetwork> vector_networks();

}  // namespace gpusort
