// Integer types and small arithmetic, usable on the host and on the GPU.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

/// Marks a function that both backends run. It may call only others so marked.
#ifdef __CUDACC__
#define GPUSORT_HD __host__ __device__
#else
#define GPUSORT_HD
#endif

/// Keeps a large function that few records need out of its callers.
#define GPUSORT_NOINLINE __attribute__((noinline))

namespace gpusort {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

using Bytes = std::span<const u8>;
using MutableBytes = std::span<u8>;

inline constexpr u64 kKiB = 1024;
inline constexpr u64 kMiB = 1024 * kKiB;
inline constexpr u64 kGiB = 1024 * kMiB;
inline constexpr u64 kUnlimited = ~u64{0};

/// The alignment of buffers, offsets and lengths in direct I/O.
inline constexpr u64 kPageBytes = 4 * kKiB;
inline constexpr u64 kHugePageBytes = 2 * kMiB;

template <class T>
GPUSORT_HD constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
GPUSORT_HD constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

/// Returns -1, 0 or 1 as `a` is below, equal to or above `b`.
template <class T>
GPUSORT_HD constexpr int compare_values(T a, T b) {
  return static_cast<int>(b < a) - static_cast<int>(a < b);
}

GPUSORT_HD constexpr u64 ceil_div(u64 a, u64 b) { return a / b + (a % b != 0 ? 1 : 0); }
GPUSORT_HD constexpr u64 round_up(u64 a, u64 unit) { return ceil_div(a, unit) * unit; }
GPUSORT_HD constexpr u64 round_down(u64 a, u64 unit) { return a - a % unit; }

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}

/// Reads up to 8 bytes as a number, the first as the lowest.
inline u64 little_endian(Bytes bytes) {
  u64 value = 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

/// Fills `target`, of up to 8 bytes, with the low bytes of `value`, the lowest first.
inline void put_little_endian(MutableBytes target, u64 value) {
  std::memcpy(target.data(), &value, target.size());
}

inline u8* align_up(u8* pointer, u64 unit) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return pointer + (round_up(address, unit) - address);
}

/// Returns the first index in [low, high) for which `before` is false, or `high`.
/// `before` must be true up to some index and false from there on.
template <class Index, class Predicate>
GPUSORT_HD Index partition_point(Index low, Index high, const Predicate& before) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace gpusort
