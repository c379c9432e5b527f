#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "backend/backend.hpp"

namespace gpusort {

/// Keys are read in steps that every workspace has room for.
inline constexpr u32 kKeyStepBytes = 64 * kKiB;

/// Replaces `key` by the first `size` bytes of the key of `rank`.
inline void read_key(Batch& batch, u32 rank, u32 size, std::vector<u8>& key) {
  if (size > key.capacity() || key.capacity() > kKeyStepBytes) key = std::vector<u8>();
  key.resize(size);
  for (u32 depth = 0; depth < size; depth += kKeyStepBytes)
    batch.read_key(rank, depth, {key.data() + depth, std::min(size - depth, kKeyStepBytes)});
}

/// Compares `key` with the first `size` bytes of the key of `rank` as `memcmp` does, up to the end
/// of the shorter.
[[nodiscard]] inline int compare_to_key(Bytes key, Batch& batch, u32 rank, u32 size) {
  const u32 shorter = std::min(size, static_cast<u32>(key.size()));
  std::vector<u8> part;
  for (u32 depth = 0; depth < shorter; depth += kKeyStepBytes) {
    part.resize(std::min(shorter - depth, kKeyStepBytes));
    batch.read_key(rank, depth, part);
    if (const int order = std::memcmp(key.data() + depth, part.data(), part.size())) return order;
  }
  return 0;
}

}  // namespace gpusort
