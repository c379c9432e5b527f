// Keys that only the host can encode. Host threads fetch the records in chunks, and send keys back.
#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "format/record_splitter.hpp"
#include "keys/encoder.hpp"

namespace gpusort {

/// Where the first record of a chunk starts, and where its key does.
struct ChunkStart {
  u64 record;
  u64 key;
};

/// Cuts the records into chunks of about `chunk_bytes`. The last entry only marks the end of the
/// last chunk.
template <class E>
std::vector<ChunkStart> find_chunks(E& executor, const KeyTable& keys, u64 bytes, u64 chunk_bytes) {
  const Arena::Scope scope(executor.workspace());
  std::vector<ChunkStart> found(ceil_div(bytes, chunk_bytes) + 1);
  auto* starts = executor.workspace().template take<ChunkStart>(found.size());
  executor.for_each(found.size(), [=] GPUSORT_HD(u64 chunk) {
    const u32 first = partition_point<u32>(0, keys.records.count, [&](u32 record) {
      return keys.records.start(record) < chunk * chunk_bytes;
    });
    starts[chunk] = {keys.records.start(first), keys.encoded_start(first)};
  });
  executor.copy_out(found.data(), starts, found.size() * sizeof(ChunkStart));
  return found;
}

/// Writes the keys, which have been measured, to `encoded`.
template <class E>
void write_keys_on_host(E& executor, const BatchRules& rules, const Load& load,
                        const KeyTable& keys, u8* encoded) {
  const KeySpec spec = rules.schema.key_spec();
  const RecordFormat& format = rules.schema.format;
  // With this chunk size, a chunk's keys take about one piece even if all its lines are empty.
  const u64 chunk_bytes = rules.plan.piece_bytes / (kGeneralNumberBytes + 1);
  const std::vector<ChunkStart> starts = find_chunks(executor, keys, load.size, chunk_bytes);

  const auto encode_chunk = [&](u64 chunk) {
    const ChunkStart& start = starts[chunk];
    const u64 size = starts[chunk + 1].record - start.record;
    std::vector<u8> records(size + kReadSlack);
    std::vector<u8> written(starts[chunk + 1].key - start.key);
    executor.copy_out(records.data(), load.data + start.record, size);
    KeyWriter out{written.data()};
    for (u64 at = 0; at < size;) {
      const bool counted = start.record + at < load.counted_bytes;
      at += keys.records.tag_bytes;
      RecordSplitter splitter(format, Bytes(records).subspan(at, size - at));
      const ByteView record = splitter.next().value_or(ByteView{});
      out = encode_key(spec, counted ? format.count_style().skip(record) : record, out);
      at += record.size + format.trailer_size();
    }
    executor.copy_in(encoded + start.key, written.data(), written.size());
  };

  // Chunks with long records are encoded one at a time, to stay within the budget.
  std::mutex long_turn;
  executor.host_threads().for_each(starts.size() - 1, [&](u64 chunk) {
    const u64 size = starts[chunk + 1].record - starts[chunk].record;
    std::unique_lock turn(long_turn, std::defer_lock);
    if (size > 2 * chunk_bytes) turn.lock();
    if (size > 0) encode_chunk(chunk);
  });
}

}  // namespace gpusort
