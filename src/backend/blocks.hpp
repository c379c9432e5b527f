// What a run's index needs to know of a sorted batch.
#pragma once

#include <algorithm>
#include <vector>

#include "backend/backend.hpp"
#include "backend/executor.hpp"

namespace gpusort {

/// See Batch::position_at.
template <class E>
Position find_position(E& executor, const SortedTable& sorted, u64 offset) {
  if (sorted.targets == nullptr)
    return {sorted.target(sorted.rank_at(offset)), sorted.rank_at(offset)};
  const u32 rank = search(executor, 0, sorted.count,
                          [=] GPUSORT_HD(u32 i) { return sorted.targets[i + 1] <= offset; });
  return {fetch(executor, sorted.targets + rank), rank};
}

/// See Batch::position_of.
template <class E>
Position find_rank(E& executor, const SortedTable& sorted, u32 rank) {
  return {sorted.targets != nullptr ? fetch(executor, sorted.targets + rank) : sorted.target(rank),
          rank};
}

/// See Batch::block_starts. A block starts with the first record at or after each multiple of its
/// size, or with `whole_groups` the first group; `bytes` is the size of the whole result.
template <class E>
std::vector<BlockStart> find_block_starts(E& executor, const KeyTable& keys,
                                          const SortedTable& sorted, u64 bytes, u64 offset,
                                          u64 block_bytes, bool whole_groups) {
  const Arena::Scope scope(executor.workspace());

  const u64 count = std::min<u64>(ceil_div(bytes - offset, block_bytes) + 1, kMaxBlockStarts);
  auto* starts = executor.workspace().template take<BlockStart>(count);
  const auto describe = [=] GPUSORT_HD(u64 block) {
    const auto first_rank = [&](u64 of_block) {
      const u64 mark = min_of(offset + of_block * block_bytes, bytes);
      if (mark == 0) return 0U;
      const u32 before = sorted.rank_at(mark - 1);
      return whole_groups ? sorted.group_end(keys, before) : before + 1;
    };
    const u32 rank = first_rank(block);
    const u32 end = block + 1 < count ? first_rank(block + 1) : rank;
    BlockStart& start = starts[block];
    start = {.offset = sorted.target(rank), .rank = rank};
    if (rank == end) return;

    const KeyView key = keys[sorted.order[rank]];
    start.key_size = key.size();
    for (u32 i = 0; i < min_of(key.size(), kKeyHeadBytes); ++i) start.key_head[i] = key.byte(i);
    if (keys.encoded_starts == nullptr) {
      start.key_bytes = keys.encoded_start(end - rank);
      return;
    }
    u64 key_bytes = 0;
    for (u32 i = rank; i < end; ++i) key_bytes += keys.encoded_part(sorted.order[i]).size;
    start.key_bytes = key_bytes;
  };
  executor.for_each(count, describe, 16);

  std::vector<BlockStart> found = fetch_all(executor, starts, count);
  // A long record can span several multiples of `block_bytes`, which then give equal starts. Keep
  // the last of them.
  const auto same = [](const BlockStart& a, const BlockStart& b) { return a.rank == b.rank; };
  found.erase(found.begin(), std::unique(found.rbegin(), found.rend(), same).base());
  return found;
}

/// See Batch::read_key.
template <class E>
void copy_key(E& executor, const KeyTable& keys, const u32* record, u32 depth,
              MutableBytes target) {
  const Arena::Scope scope(executor.workspace());
  const u64 words = ceil_div(target.size(), 8);
  u64* buffer = executor.workspace().template take<u64>(words);
  executor.for_each(words, [=] GPUSORT_HD(u64 i) {
    buffer[i] = swap_bytes(keys[*record].word(depth + 8 * static_cast<u32>(i)));
  });
  executor.copy_out(target.data(), buffer, target.size());
}

}  // namespace gpusort
