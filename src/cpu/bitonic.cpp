#include "cpu/bitonic.hpp"

#include <algorithm>

// Highway includes this file again for each instruction set except those disabled here.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/bitonic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpusort::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<u64, kMaxLanes>;
using Vector = hn::Vec<Tag>;

HWY_INLINE u32 lanes() { return static_cast<u32>(hn::Lanes(Tag())); }

/// Moves lane i to lane i ^ `mask`.
HWY_INLINE Vector permute(Vector vector, u64 mask) {
  const Tag tag;
  return hn::TableLookupLanes(
      vector, hn::IndicesFromVec(tag, hn::Xor(hn::Iota(tag, 0), hn::Set(tag, mask))));
}

/// One step within a vector: lane i is compared with lane i ^ `mask`, whose highest bit is
/// `distance`.
HWY_INLINE Vector step_within(Vector vector, u64 mask, u64 distance) {
  const Tag tag;
  if (distance >= lanes()) return vector;
  const Vector other = permute(vector, mask);
  return hn::IfThenElse(hn::TestBit(hn::Iota(tag, 0), hn::Set(tag, distance)),
                        hn::Max(vector, other), hn::Min(vector, other));
}

/// The last steps of a merge, whose distances lie within a vector.
HWY_INLINE Vector finish_merge(Vector vector) {
  return step_within(step_within(step_within(vector, 4, 4), 2, 2), 1, 1);
}

HWY_INLINE Vector sort_within(Vector vector) {
  vector = step_within(vector, 1, 1);
  vector = step_within(step_within(vector, 3, 2), 1, 1);
  return step_within(step_within(step_within(vector, 7, 4), 2, 2), 1, 1);
}

/// One step between whole vectors. In a mirrored step the upper one is read backwards.
template <bool kMirrored>
HWY_INLINE void step_between(u64* elements, u32 size, u32 distance) {
  const Tag tag;
  const u32 mask = kMirrored ? 2 * distance - lanes() : distance;
  for (u32 block = distance; block < size; block += 2 * distance) {
    for (u32 high = block; high < std::min(block + distance, size); high += lanes()) {
      const Vector a = hn::LoadU(tag, elements + (high ^ mask));
      Vector b = hn::LoadU(tag, elements + high);
      if (kMirrored) b = permute(b, lanes() - 1);
      hn::StoreU(hn::Min(a, b), tag, elements + (high ^ mask));
      b = hn::Max(a, b);
      hn::StoreU(kMirrored ? permute(b, lanes() - 1) : b, tag, elements + high);
    }
  }
}

}  // namespace

/// The network of `for_each_bitonic_step`, with the steps inside a vector fused.
void sort_vectors(u64* elements, u32 size) {
  const Tag tag;
  hn::StoreU(hn::Set(tag, ~u64{0}), tag, elements + size);
  for (u32 i = 0; i < size; i += lanes()) {
    hn::StoreU(sort_within(hn::LoadU(tag, elements + i)), tag, elements + i);
  }
  for (u32 half = lanes(); half < size; half *= 2) {
    step_between<true>(elements, size, half);
    for (u32 distance = half / 2; distance >= lanes(); distance /= 2) {
      step_between<false>(elements, size, distance);
    }
    for (u32 i = 0; i < size; i += lanes()) {
      hn::StoreU(finish_merge(hn::LoadU(tag, elements + i)), tag, elements + i);
    }
  }
}

}  // namespace gpusort::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpusort {

// Highway's own dispatch needs its shared library, which takes 4 ms to load because it calibrates a
// timer.
std::vector<VectorNetwork> vector_networks() {
  std::vector<VectorNetwork> networks = {&HWY_STATIC_DISPATCH(sort_vectors)};
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
      __builtin_cpu_supports("fma")) {
    networks.push_back(&N_AVX2::sort_vectors);
  }
#endif
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    networks.push_back(&N_AVX3::sort_vectors);
  }
#endif
  return networks;
}

void bitonic_sort(u64* elements, u32 size) {
  static const VectorNetwork widest = vector_networks().back();
  widest(elements, size);
}

}  // namespace gpusort
#endif
