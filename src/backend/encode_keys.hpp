// The second step of a batch: each record's key.
#pragma once

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "keys/encoder.hpp"

namespace gpusort {

/// Encodes the keys of `records`, for which the workspace must have room.
template <class E>
KeyTable encode_keys(E& executor, const Schema& schema, const RecordTable& records) {
  KeyTable keys{records, schema.key_spec()};
  if (schema.parts.empty()) return keys;
  keys.spec.parts = stash(executor, schema.parts.data(), schema.parts.size());
  u8* encoded = executor.workspace().template take<u8>(keys.encoded_start(records.count));
  keys.encoded = encoded;
  executor.for_each(records.count, [=] GPUSORT_HD(u64 i) {
    const auto record = static_cast<u32>(i);
    encode_key(keys.spec, keys.records.content(record),
               KeyWriter{encoded + keys.encoded_start(record)});
  });
  return keys;
}

}  // namespace gpusort
