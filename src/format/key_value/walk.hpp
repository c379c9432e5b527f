#pragma once

#include "base/types.hpp"
#include "keys/key_value.hpp"

namespace gpusort {

/// The size of the key-value record that `bytes` start with, or 0 if they do not hold all of it.
[[nodiscard]] inline u64 whole_key_value_size(Bytes bytes) {
  if (bytes.size() < kKeyValueHeaderBytes) return 0;
  prefetch_key_values(bytes.data());
  const u64 size = key_value_size(load_little_endian(bytes.data()));
  return size <= bytes.size() ? size : 0;
}

/// Calls `visit` with the offset of each whole record. Returns whether nothing follows the last.
template <class Visit>
bool walk_key_values(Bytes records, const Visit& visit) {
  u64 at = 0;
  for (u64 size = 0; (size = whole_key_value_size(records.subspan(at))) > 0; at += size) visit(at);
  return at == records.size();
}

}  // namespace gpusort
