// What a run's index needs to know of a sorted batch.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "backend/backend.hpp"
#include "backend/executor.hpp"
#include "backend/gather.hpp"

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

/// Where the blocks of a result start: with the first record at or after each multiple of their
/// size. A record that is longer than two blocks gets one to itself.
struct BlockGrid {
  KeyTable keys;
  SortedTable sorted;
  u64 bytes;   ///< The size of the whole result.
  u64 offset;  ///< Where the first block starts.
  u64 block_bytes;
  bool whole_groups;  ///< If so, a block starts with the first group instead.

  [[nodiscard]] GPUSORT_HD u32 first_rank(u64 block) const {
    const u64 mark = min_of(offset + block * block_bytes, bytes);
    if (mark == 0) return 0;
    const u32 before = sorted.rank_at(mark - 1);
    if (whole_groups) return sorted.group_end(keys, before);
    const u64 start = sorted.target(before);
    const bool is_long = sorted.target(before + 1) - start > 2 * block_bytes;
    return is_long && mark - start <= block_bytes ? before : before + 1;
  }
};

/// Fills in the `key_bytes` of each start but the last.
template <class E>
void sum_key_bytes(E& executor, const KeyTable& keys, const u32* order, BlockStart* starts,
                   u64 count) {
  constexpr u64 kShares = E::kIsHost ? 1 : 256;
  const auto add_share = [=] GPUSORT_HD(u64 i) {
    BlockStart* start = starts + i / kShares;
    u64 sum = 0;
    for (u64 rank = start[0].rank + i % kShares; rank < start[1].rank; rank += kShares)
      sum += keys.encoded_part(order[rank]).size;
    if (sum > 0) atomic_add(&start->key_bytes, sum);
  };
  if (keys.spec.encoded_size != 0) executor.for_each((count - 1) * kShares, add_share, 16);
}

/// See Batch::block_starts.
template <class E>
std::vector<BlockStart> find_block_starts(E& executor, const BlockGrid& grid) {
  const Arena::Scope scope(executor.workspace());
  const u64 count =
      std::min<u64>(ceil_div(grid.bytes - grid.offset, grid.block_bytes) + 1, kMaxBlockStarts);
  auto* starts = executor.workspace().template take<BlockStart>(count);
  const auto describe = [=] GPUSORT_HD(u64 block) {
    const u32 rank = grid.first_rank(block);
    BlockStart& start = starts[block];
    start = {.offset = grid.sorted.target(rank), .rank = rank};
    if (rank == grid.sorted.count) return;
    const KeyView key = grid.keys[grid.sorted.order[rank]];
    start.key_size = key.size();
    for (u32 depth = 0; depth < min_of(key.size(), kKeyHeadBytes); depth += 8)
      write_word(swap_bytes(key.word(depth)), start.key_head + depth);
  };
  executor.for_each(count, describe, 64);
  sum_key_bytes(executor, grid.keys, grid.sorted.order, starts, count);

  std::vector<BlockStart> found = fetch_all(executor, starts, count);
  // A long record can span several multiples of `block_bytes`, which then give equal starts. Keep
  // the last of them.
  const auto same = [](const BlockStart& a, const BlockStart& b) { return a.rank == b.rank; };
  found.erase(found.begin(), std::unique(found.rbegin(), found.rend(), same).base());
  if constexpr (E::kIsHost) {  // One thread of a GPU would take too long over a long prefix.
    const auto key_at = [&](u64 i) { return grid.keys[grid.sorted.order[found[i].rank]]; };
    for (u64 i = 1; i + 1 < found.size(); ++i) {
      if (found[i].key_size <= kKeyHeadBytes) continue;
      found[i].shared_bytes =
          std::min(first_difference(key_at(i - 1), key_at(i), 0, kMaxKeyBytes), found[i].key_size);
    }
  }
  return found;
}

/// See Batch::read_key.
template <class E>
void copy_key(E& executor, const KeyTable& keys, const u32* record, u32 depth,
              MutableBytes target) {
  const Arena::Scope scope(executor.workspace());
  auto* found = executor.workspace().template take<KeyView>(1);
  executor.for_each(1, [=] GPUSORT_HD(u64) { *found = keys[*record]; });
  const KeyView key = fetch(executor, found);
  for (MutableBytes part; !target.empty(); depth += static_cast<u32>(part.size())) {
    const ByteView stored = key.stored_from(depth);
    part = target.first(std::min<u64>(stored.size, target.size()));
    executor.copy_out(part.data(), stored.data, part.size());
    if (key.descending && depth >= key.encoded.size)
      std::ranges::transform(part, part.begin(), std::bit_not<u8>());
    target = target.subspan(part.size());
  }
}

}  // namespace gpusort
