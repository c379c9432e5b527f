// The (key word, record number) pair that is sorted instead of the record itself.
#pragma once

#include "backend/tables.hpp"

namespace gpusort {

#pragma pack(push, 4)
struct Pair {
  u64 word;  ///< Some bytes of the key.
  u32 record;
};
#pragma pack(pop)

/// Orders records by their keys from `depth` on, then by their numbers. No two are equal, which
/// makes any sort stable.
GPUSORT_NOINLINE GPUSORT_HD inline bool record_before(const KeyTable& keys, u32 a, u32 b,
                                                      u32 depth = 0) {
  if (a == b) return false;  // A search may compare a long key with itself.
  const int order = compare_keys(keys[a], keys[b], depth);
  return order != 0 ? order < 0 : a < b;
}

/// Orders pairs by their words, then by the rest of their keys, which starts at `rest_depth`.
struct PairOrder {
  const KeyTable& keys;
  u32 rest_depth;

  GPUSORT_HD bool operator()(Pair a, Pair b) const {
    if (a.word != b.word) return a.word < b.word;
    if (keys.ends_by(rest_depth)) return a.record < b.record;
    return record_before(keys, a.record, b.record, rest_depth);
  }
};

}  // namespace gpusort
