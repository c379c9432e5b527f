// The second step of a batch: each record's key.
#pragma once

#include <type_traits>

#include "backend/backend.hpp"
#include "backend/buffer_keys.hpp"
#include "backend/executor.hpp"
#include "backend/host_keys.hpp"
#include "keys/encoder.hpp"

namespace gpusort {

template <class KeyEncoder, class E>
void write_keys(E& executor, const KeyTable& keys, u8* encoded) {
  executor.for_each(keys.records.count, [=] GPUSORT_HD(u64 i) {
    const auto record = static_cast<u32>(i);
    KeyEncoder::encode(keys.spec, keys.records.content(record),
                       KeyWriter{encoded + keys.encoded_start(record)});
  });
}

/// Fills in where each key starts, and keeps the records whose keys have room.
template <class KeyEncoder, class E>
void measure_keys(E& executor, const KeySurvey& survey, KeyTable& keys) {
  const u32 count = survey.keys.records.count;
  const u64* starts = running_sums(executor, count, [=] GPUSORT_HD(u64 record) {
    return survey.measure<KeyEncoder>(static_cast<u32>(record), KeyMeasure{});
  });
  keys.encoded_starts = starts;
  keys.records.count = search(executor, 0, count, [=] GPUSORT_HD(u32 last) {
    return survey.has_room(last + 1, starts[last + 1]);
  });
}

/// Keeps only the records whose keys leave the workspace enough room to sort them. Throws if not
/// even the first record's key fits.
template <class KeyEncoder, class E>
void encode_varying_keys(E& executor, const BatchRules& rules, const Load& load, KeyTable& keys) {
  const Plan& plan = rules.plan;
  Arena& workspace = executor.workspace();
  const u32 count = keys.records.count;
  if (rules.schema.measures_groups()) keys.group_sizes = workspace.take<u32>(count);
  // The tables are made for all records, however many are kept.
  const u64 needed = plan.footprint.workspace({.bytes = load.size}) +
                     count * plan.footprint.table_bytes_per_record();
  const u64 free = workspace.capacity() - load.taken_workspace;
  const KeySurvey survey{keys, stash(executor, &keys.remarks, 1), rules.schema.groups.parts,
                         free - std::min(free, needed)};
  if constexpr (E::kIsHost) {
    buffer_keys<KeyEncoder>(executor, survey, keys);
  } else {
    measure_keys<KeyEncoder>(executor, survey, keys);
  }
  if (keys.records.count == 0 && count > 0)
    throw_keys_too_long(plan.budget, load.first_number, fetch(executor, keys.encoded_starts + 1));
  keys.remarks = fetch(executor, survey.remarks);

  if constexpr (!E::kIsHost) {
    u8* encoded = workspace.take<u8>(fetch(executor, keys.encoded_starts + keys.records.count));
    keys.encoded = encoded;
    rules.schema.needs_host_encoder() ? write_keys_on_host(executor, rules, load, keys, encoded)
                                      : write_keys<KeyEncoder>(executor, keys, encoded);
  }
}

template <class KeyEncoder, class E>
void encode_with(E& executor, const BatchRules& rules, const Load& load, KeyTable& keys) {
  if constexpr (std::is_same_v<KeyEncoder, BinaryEncoder>) {
    u8* encoded = executor.workspace().template take<u8>(keys.encoded_start(keys.records.count));
    keys.encoded = encoded;
    write_keys<KeyEncoder>(executor, keys, encoded);
  } else {
    encode_varying_keys<KeyEncoder>(executor, rules, load, keys);
  }
}

/// See KeyTable::group_bytes.
[[nodiscard]] inline u32 group_bytes_of(const Schema& schema) {
  if (schema.groups.parts >= GroupRule::kStatedSize) return schema.groups.parts;
  if (schema.encoder != Encoder::kBinary) return kMaxKeyBytes;
  u64 bytes = 0;
  for (u32 i = 0; i < schema.groups.parts; ++i) bytes += schema.parts[i].binary.encoded_size();
  return static_cast<u32>(bytes);
}

/// Encodes the keys of `records`. If key sizes vary, it may keep only a prefix of the records.
template <class E>
KeyTable encode_keys(E& executor, const BatchRules& rules, const Load& load,
                     const RecordTable& records) {
  const Schema& schema = rules.schema;
  KeyTable keys{records, schema.key_spec()};
  keys.group_bytes = group_bytes_of(schema);
  if (schema.parts.empty()) return keys;
  keys.spec.parts = stash(executor, schema.parts.data(), schema.parts.size());
  if (!schema.nulls.empty())
    keys.spec.nulls.data = stash(executor, schema.nulls.data(), schema.nulls.size());
  if (!schema.list.empty())
    keys.spec.list.data = stash(executor, schema.list.data(), schema.list.size());
  if (!schema.paths.empty())
    keys.spec.paths = stash(executor, schema.paths.data(), schema.paths.size());
  ByteView& format = keys.spec.date_format;
  if (format.size > 0) format.data = stash(executor, format.data, format.size);
  with_encoder(schema.encoder,
               [&](auto encoder) { encode_with<decltype(encoder)>(executor, rules, load, keys); });
  return keys;
}

}  // namespace gpusort
