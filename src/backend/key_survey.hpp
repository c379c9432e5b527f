#pragma once

#include "backend/tables.hpp"
#include "keys/key_output.hpp"
#include "plan/footprint.hpp"

namespace gpusort {

/// Collects what measuring keys of varying size shows, besides their sizes.
struct KeySurvey {
  KeyTable keys;
  KeyRemarks* remarks = nullptr;
  u32 group_parts = 0;
  u64 room = 0;  ///< The workspace that is left for the keys and for sorting them.

  /// Runs the encoder on a record, with a KeyMeasure or a KeyBuffer. Returns the key's size.
  template <class KeyEncoder, class Output>
  [[nodiscard]] GPUSORT_HD u64 measure(u32 record, Output out) const {
    const ByteView content = keys.records.content(record);
    out.group_parts = group_parts;
    const Output key = KeyEncoder::encode(keys.spec, content, out);
    if (key.has_bad_value) atomic_min(&remarks->first_bad, record);
    if (key.has_odd_value) atomic_min(&remarks->first_odd, record);
    if (key.found_parts != 0) atomic_or(&remarks->found_parts, key.found_parts);
    if (keys.group_sizes != nullptr) keys.group_sizes[record] = static_cast<u32>(key.group_size);
    return key.size + content.size <= kMaxKeyBytes ? key.size : kEndlessKeyBytes;
  }

  /// Whether the first `records` can be sorted, if their keys take `bytes`.
  [[nodiscard]] GPUSORT_HD bool has_room(u64 records, u64 bytes) const {
    return bytes + records * Footprint::kSortBytesPerRecord <= room;
  }
};

}  // namespace gpusort
