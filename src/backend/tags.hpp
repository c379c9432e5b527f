// Giving records their tags. See format/tag.hpp.
#pragma once

#include <algorithm>

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "keys/row_fault.hpp"

namespace gpusort {

/// Numbers the records from `first` on, and returns how many numbers that takes.
template <class E>
u32 number_records(E& executor, RecordTable& records, u64 first) {
  const RecordTable table = records;
  u64* numbers = running_sums(executor, table.count, [=] GPUSORT_HD(u64 record) -> u64 {
    return table.is_blank(static_cast<u32>(record)) ? 0 : 1;
  });
  executor.for_each(table.count, [=] GPUSORT_HD(u64 record) { numbers[record] += first; });
  records.tags = numbers;
  return static_cast<u32>(fetch(executor, numbers + table.count));
}

template <class E>
u32 count_records_before(E& executor, const RecordTable& records, u64 offset) {
  return search(executor, 0, records.count,
                [=] GPUSORT_HD(u32 record) { return records.start(record) < offset; });
}

/// Writes the `shuffle_tag` of each record that starts within `stretches`, and before `end`.
template <class E>
void draw_tags(E& executor, const RecordTable& records, u64 seed,
               std::span<const Provenance> stretches, u64 end, u64* tags) {
  const Arena::Scope scope(executor.workspace());
  const auto count = static_cast<u32>(stretches.size());
  const Provenance* table = stash(executor, stretches.data(), count);
  const u32 first = count_records_before(executor, records, stretches.front().offset);
  executor.for_each(count_records_before(executor, records, end) - first, [=] GPUSORT_HD(u64 i) {
    const u32 record = first + static_cast<u32>(i);
    const u64 start = records.start(record);
    const Provenance& from =
        table[partition_point<u32>(1, count, [&](u32 j) { return table[j].offset <= start; }) - 1];
    tags[record] = records.is_blank(record)
                       ? kLastTag
                       : shuffle_tag(seed, from.input, from.input_offset + (start - from.offset));
  });
}

/// Returns the first row that a stray quote has joined with others, or the number of rows.
template <class E>
u32 find_joined_row(E& executor, const RecordTable& records, const TextSyntax& syntax) {
  const Arena::Scope scope(executor.workspace());
  u32* first = stash(executor, &records.count, 1);
  executor.for_each(records.count, [=] GPUSORT_HD(u64 i) {
    const ByteView row = records.content(static_cast<u32>(i));
    if (has_line_end(row) && find_row_fault(row, syntax) != RowFault::kNone)
      atomic_min(first, static_cast<u32>(i));
  });
  return fetch(executor, first);
}

/// The keys of a shuffle, which are the records' tags.
template <class E>
KeyTable shuffle_keys(E& executor, const Schema& schema, const Load& load,
                      const RecordTable& records) {
  constexpr u64 kMaxStretches = 4096;  // Their table fits in Footprint::kConstantBytes.
  u64* tags = executor.workspace().template take<u64>(records.count);
  KeyTable keys{records, schema.key_spec(), reinterpret_cast<const u8*>(tags)};
  keys.records.tags = tags;
  if (load.is_tagged) {
    executor.for_each(records.count,
                      [=] GPUSORT_HD(u64 i) { tags[i] = records.tag(static_cast<u32>(i)); });
    return keys;
  }
  for (std::span rest = load.provenance; !rest.empty();) {
    const std::span some = rest.first(std::min<u64>(rest.size(), kMaxStretches));
    rest = rest.subspan(some.size());
    draw_tags(executor, records, schema.syntax.random_seed, some,
              rest.empty() ? load.size : rest.front().offset, tags);
  }
  if (records.format.has_quotes())
    keys.remarks.first_bad = find_joined_row(executor, records, schema.syntax);
  return keys;
}

}  // namespace gpusort
