// The second step of a batch: each record's key.
#pragma once

#include <type_traits>

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "backend/host_keys.hpp"
#include "keys/encoder.hpp"

namespace gpusort {

/// See KeyTable.
struct Firsts {
  u32 bad;
  u32 odd;
};

/// Returns the prefix sums of the sizes of the encoded keys, and lowers `firsts`.
template <class KeyEncoder, class E>
const u64* sum_key_sizes(E& executor, const KeyTable& keys, Firsts* firsts) {
  return running_sums(executor, keys.records.count, [=] GPUSORT_HD(u64 i) {
    const ByteView record = keys.records.content(static_cast<u32>(i));
    const KeyMeasure key = KeyEncoder::encode(keys.spec, record, KeyMeasure{});
    if (key.has_bad_value) atomic_min(&firsts->bad, static_cast<u32>(i));
    if (key.has_odd_value) atomic_min(&firsts->odd, static_cast<u32>(i));
    return key.size + record.size <= kMaxKeyBytes ? key.size : kEndlessKeyBytes;
  });
}

/// Fills in where each key starts, and keeps only the records whose keys leave the workspace enough
/// room to sort them. Throws if not even the first record's key fits.
template <class KeyEncoder, class E>
void measure_keys(E& executor, const BatchRules& rules, const Load& load, KeyTable& keys) {
  const Plan& plan = rules.plan;
  const u32 count = keys.records.count;
  const Firsts none{count, count};
  Firsts* firsts = stash(executor, &none, 1);
  const u64* starts = sum_key_sizes<KeyEncoder>(executor, keys, firsts);
  if (rules.schema.measures_groups()) {
    KeyTable groups = keys;
    groups.spec.part_count = rules.schema.groups.parts;
    keys.group_starts = sum_key_sizes<KeyEncoder>(executor, groups, firsts);
  }
  keys.encoded_starts = starts;
  const Firsts found = fetch(executor, firsts);
  keys.first_bad = found.bad;
  keys.first_odd = found.odd;

  // The tables have been made for all records, however many are kept.
  const u64 room = executor.workspace().capacity() -
                   plan.footprint.workspace({.bytes = load.size}) -
                   count * plan.footprint.table_bytes_per_record();
  keys.records.count = search(executor, 0, count, [=] GPUSORT_HD(u32 last) {
    return starts[last + 1] + (last + 1) * Footprint::kSortBytesPerRecord <= room;
  });
  if (keys.records.count == 0 && count > 0) {
    throw_keys_too_long(plan.budget, load.first_number, fetch(executor, starts + 1));
  }
}

template <class KeyEncoder, class E>
void write_keys(E& executor, const KeyTable& keys, u8* encoded) {
  executor.for_each(keys.records.count, [=] GPUSORT_HD(u64 i) {
    const auto record = static_cast<u32>(i);
    KeyEncoder::encode(keys.spec, keys.records.content(record),
                       KeyWriter{encoded + keys.encoded_start(record)});
  });
}

template <class KeyEncoder, class E>
void encode_with(E& executor, const BatchRules& rules, const Load& load, KeyTable& keys) {
  constexpr bool kSizesVary = !std::is_same_v<KeyEncoder, BinaryEncoder>;
  if constexpr (kSizesVary) measure_keys<KeyEncoder>(executor, rules, load, keys);
  const u32 count = keys.records.count;
  u8* encoded = executor.workspace().template take<u8>(
      kSizesVary ? fetch(executor, keys.encoded_starts + count) : keys.encoded_start(count));
  keys.encoded = encoded;
  if (rules.schema.needs_host_encoder() && !E::kIsHost) {
    write_keys_on_host(executor, rules, load, keys, encoded);
  } else {
    write_keys<KeyEncoder>(executor, keys, encoded);
  }
}

/// See KeyTable::group_bytes.
[[nodiscard]] inline u32 group_bytes_of(const Schema& schema) {
  if (schema.groups.parts == GroupRule::kWholeKey) return GroupRule::kWholeKey;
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
  if (schema.parts.empty()) return keys;
  keys.group_bytes = group_bytes_of(schema);
  keys.spec.parts = stash(executor, schema.parts.data(), schema.parts.size());
  if (!schema.nulls.empty())
    keys.spec.nulls.data = stash(executor, schema.nulls.data(), schema.nulls.size());
  if (!schema.list.empty())
    keys.spec.list.data = stash(executor, schema.list.data(), schema.list.size());
  ByteView& format = keys.spec.date_format;
  if (format.size > 0) format.data = stash(executor, format.data, format.size);
  with_encoder(schema.encoder,
               [&](auto encoder) { encode_with<decltype(encoder)>(executor, rules, load, keys); });
  return keys;
}

}  // namespace gpusort
