// Batcher's two sorting networks. Every comparator puts the smaller element at the lower index, so
// elements past the end act as +infinity without being stored: their comparators are left out.
#pragma once

#include "base/intrinsics.hpp"

#ifdef __CUDACC__
#define GPUSORT_INLINE __forceinline__
#else
#define GPUSORT_INLINE __attribute__((always_inline)) inline
#endif

namespace gpusort {

/// After this many words of a key, a comparison sort takes over, so that no input is quadratic.
inline constexpr u32 kMaxRounds = 32;

/// The largest group that the odd-even network sorts in registers.
inline constexpr u32 kTinyGroup = 8;

/// The odd-even merge network, unrolled so that every index is a constant.
template <class Element, class Less>
struct OddEvenNetwork {
  Element* elements;
  u32 size;
  const Less& less;

  template <u32 kLow, u32 kSpan>
  GPUSORT_HD GPUSORT_INLINE void sort() const {
    if constexpr (kSpan > 1) {
      sort<kLow, kSpan / 2>();
      if (kLow + kSpan / 2 >= size) return;
      sort<kLow + kSpan / 2, kSpan / 2>();
      merge<kLow, kSpan, 1>();
    }
  }

  /// Merges the two sorted halves of every `kStride`-th element from `kLow` on.
  template <u32 kLow, u32 kSpan, u32 kStride>
  GPUSORT_HD GPUSORT_INLINE void merge() const {
    if constexpr (2 * kStride < kSpan) {
      merge<kLow, kSpan, 2 * kStride>();
      merge<kLow + kStride, kSpan, 2 * kStride>();
      exchange_neighbours<kLow + kStride, kLow + kSpan - kStride, kStride>();
    } else {
      exchange_neighbours<kLow, kLow + 1, kStride>();
    }
  }

  template <u32 kFirst, u32 kEnd, u32 kStride>
  GPUSORT_HD GPUSORT_INLINE void exchange_neighbours() const {
    if constexpr (kFirst < kEnd) {
      if (kFirst + kStride >= size) return;
      const Element low = elements[kFirst];
      const Element high = elements[kFirst + kStride];
      const bool swap = less(high, low);
      elements[kFirst] = swap ? high : low;
      elements[kFirst + kStride] = swap ? low : high;
      exchange_neighbours<kFirst + 2 * kStride, kEnd, kStride>();
    }
  }
};

/// Sorts the first `size` elements. `kCapacity` is a power of two.
template <u32 kCapacity, class Element, class Less>
GPUSORT_HD GPUSORT_INLINE void odd_even_sort(Element (&elements)[kCapacity], u32 size,
                                             const Less& less) {
  OddEvenNetwork<Element, Less>{elements, size, less}.template sort<0, kCapacity>();
}

/// One step of the bitonic network: comparators that share no element, and so run in parallel.
/// Element i is compared with element i ^ `mask`.
struct BitonicStep {
  u32 mask;
  u32 distance;  ///< The highest bit of `mask`.

  /// The lower index of the step's `comparator`-th comparator. It grows with `comparator`.
  [[nodiscard]] GPUSORT_HD u32 low(u32 comparator) const {
    return comparator + (comparator & ~(distance - 1));
  }
};

/// Calls `visit(step)` for each step of the bitonic network for `size` elements. Each merge starts
/// by comparing its halves in mirror image, so neither has to be sorted in descending order.
template <class Visit>
GPUSORT_HD void for_each_bitonic_step(u32 size, const Visit& visit) {
  for (u32 half = 1; half < size; half *= 2) {
    visit(BitonicStep{2 * half - 1, half});
    for (u32 distance = half / 2; distance > 0; distance /= 2)
      visit(BitonicStep{distance, distance});
  }
}

}  // namespace gpusort
