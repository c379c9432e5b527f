// The few operations that the host and the GPU spell differently.
#pragma once

#include <cstring>

#include "base/types.hpp"

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#include <emmintrin.h>
#endif

namespace gpusort {

/// Records and keys are read a word or a vector at a time, so every buffer that holds them must
/// be followed by this many readable bytes.
inline constexpr u64 kReadSlack = 64;

/// `value` must not be 0.
GPUSORT_HD inline u32 leading_zeros(u64 value) {
#ifdef __CUDA_ARCH__
  return __clzll(value);
#else
  return __builtin_clzll(value);
#endif
}

/// `value` must not be 0.
GPUSORT_HD inline u32 trailing_zeros(u64 value) {
#ifdef __CUDA_ARCH__
  return __ffsll(value) - 1;
#else
  return __builtin_ctzll(value);
#endif
}

GPUSORT_HD inline u32 count_ones(u64 value) {
#ifdef __CUDA_ARCH__
  return __popcll(value);
#else
  return __builtin_popcountll(value);
#endif
}

/// The number of bits that it takes to write `value`.
GPUSORT_HD inline u32 bit_width(u64 value) { return value == 0 ? 0 : 64 - leading_zeros(value); }

/// The high 64 bits of a product.
GPUSORT_HD inline u64 multiply_high(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

GPUSORT_HD inline u64 swap_bytes(u64 value) {
#ifdef __CUDA_ARCH__
  return u64{__byte_perm(u32(value), 0, 0x0123)} << 32 | __byte_perm(u32(value >> 32), 0, 0x0123);
#else
  return __builtin_bswap64(value);
#endif
}

/// Reads 8 bytes at any alignment, the first into the lowest bits.
GPUSORT_HD inline u64 load_little_endian(const u8* bytes) {
#ifdef __CUDA_ARCH__
  const u32 skew = reinterpret_cast<std::uintptr_t>(bytes) % 8;
  const u64* words = reinterpret_cast<const u64*>(bytes - skew);
  return skew == 0 ? words[0] : words[0] >> (8 * skew) | words[1] << (64 - 8 * skew);
#else
  u64 word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
#endif
}

/// Reads up to 8 of `size` bytes, the first into the highest bits, and fills up with zeros.
GPUSORT_HD inline u64 load_big_endian(const u8* bytes, u64 size) {
  if (size == 0) return 0;
  const u64 word = swap_bytes(load_little_endian(bytes));
  return size >= 8 ? word : word & ~(~u64{0} >> (8 * size));
}

/// Returns a mask in which bit i says that i < `size` and `bytes[i]` is `value`, for i below 64.
GPUSORT_HD inline u64 match_bytes(const u8* bytes, u64 size, u8 value) {
  u64 mask = 0;
#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
  const __m128i wanted = _mm_set1_epi8(static_cast<char>(value));
  for (u32 i = 0; i < 64; i += 16) {
    const __m128i vector = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    mask |= static_cast<u64>(_mm_movemask_epi8(_mm_cmpeq_epi8(vector, wanted))) << i;
  }
#else
  constexpr u64 kLowBits = 0x7F7F7F7F7F7F7F7F;
  for (u32 i = 0; i < 64 && i < size; i += 8) {
    const u64 difference = load_little_endian(bytes + i) ^ (0x0101010101010101 * value);
    const u64 zeros = ~(((difference & kLowBits) + kLowBits) | difference | kLowBits);
    mask |= ((zeros >> 7) * 0x0102040810204080 >> 56) << i;  // Packs one bit of each byte.
  }
#endif
  return size >= 64 ? mask : mask & ((u64{1} << size) - 1);
}

/// Returns how many of the first `size` bytes of `a` and `b` agree, rounded down to whole vectors.
/// On the GPU that is always 0: its threads compare no faster by vectors than by words.
GPUSORT_HD inline u32 equal_vectors([[maybe_unused]] const u8* a, [[maybe_unused]] const u8* b,
                                    [[maybe_unused]] u32 size) {
  u32 same = 0;
#ifndef __CUDA_ARCH__
  constexpr u32 kLongStep = 512;  // From this size on, a call of `memcmp` pays.
  while (size - same >= kLongStep && std::memcmp(a + same, b + same, kLongStep) == 0)
    same += kLongStep;
  while (size - same >= 16 && std::memcmp(a + same, b + same, 16) == 0) same += 16;
#endif
  return same;
}

GPUSORT_HD inline void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
  asm volatile("");  // Keeps GCC from dropping a loop or a function that only prefetches.
#endif
}

/// Returns the value before the addition.
GPUSORT_HD inline u64 atomic_add(u64* target, u64 value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(target), value);
#else
  return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
#endif
}

/// A relaxed store, for a flag that several threads may set.
GPUSORT_HD inline void atomic_set(u64* target, u64 value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile u64*>(target) = value;
#else
  __atomic_store_n(target, value, __ATOMIC_RELAXED);
#endif
}

/// Sets `bits` in `*target`, and costs only a read when they are set already.
GPUSORT_HD inline void atomic_or(u64* target, u64 bits) {
#ifdef __CUDA_ARCH__
  if ((bits & ~*static_cast<volatile u64*>(target)) != 0)
    atomicOr(reinterpret_cast<unsigned long long*>(target), bits);
#else
  if ((bits & ~__atomic_load_n(target, __ATOMIC_RELAXED)) != 0)
    __atomic_fetch_or(target, bits, __ATOMIC_RELAXED);
#endif
}

/// Lowers `*target` to `value`, and costs only a read when it is that low already.
GPUSORT_HD inline void atomic_min(u32* target, u32 value) {
#ifdef __CUDA_ARCH__
  if (value < *static_cast<volatile u32*>(target)) atomicMin(target, value);
#else
  u32 seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (value < seen && !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

}  // namespace gpusort
