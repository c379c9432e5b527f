#include "run/slice.hpp"

#include "run/cursor_heap.hpp"

namespace gpusort {
namespace {

/// For each run, its last block so far in the order of their first records.
using Landmarks = std::vector<std::optional<Landmark>>;

struct Cut {
  u64 blocks_before = 0;
  std::optional<u32> run;  ///< Whose landmark starts with it. None at the ends of all records.
  Landmarks landmarks;     ///< Of the blocks that start at or before it.
};

/// The blocks of a run from `first` through `last`, or through its end.
Run excerpt_of(const SharedRun& shared, const std::optional<Landmark>& first,
               const std::optional<Landmark>& last, Excerpt role = {}) {
  const Run& run = shared.run;
  const Landmark start = first.value_or(Landmark{.index_offset = run.index_offset});
  const u64 end_block = last ? last->block + 1 : run.blocks;
  const u64 end_bytes = last ? last->bytes_before + last->bytes : run.total.bytes;
  NumberReader::require(start.block < end_block && end_block <= run.blocks);
  role.index = shared.index;
  role.file = shared.file;
  role.first_head = start.key_head;
  return {start.index_offset, end_block - start.block,
          run.total.scaled_to(end_bytes - start.bytes_before), run.largest_block, std::move(role)};
}

/// Walks through the summaries as long as the groups so far have at most `bytes`. Each of those
/// then starts before the cut.
Landmarks approach(std::span<const SharedRun> runs, u64 bytes, bool descending) {
  std::vector<SummaryCursor> cursors;
  for (const SharedRun& run : runs) cursors.emplace_back(*run.index, run.summary);
  Landmarks landmarks(runs.size());
  for (CursorHeap heap(std::move(cursors), descending); !heap.at_end(); heap.advance()) {
    Landmark group = heap.front().landmark();
    if (group.bytes > bytes) break;
    bytes -= group.bytes;
    landmarks[heap.run()] = std::move(group);
  }
  return landmarks;
}

/// Finds the first block that starts after blocks of `bytes` or more.
Cut find_cut(std::span<const SharedRun> runs, u64 bytes, bool descending) {
  Cut cut{.landmarks = approach(runs, bytes, descending)};
  u64 bytes_before = 0;
  std::vector<IndexCursor> cursors;
  std::vector<Landmark> next;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    cursors.emplace_back(*runs[run].index, excerpt_of(runs[run], cut.landmarks[run], std::nullopt));
    next.push_back(cut.landmarks[run].value_or(Landmark{}));
    cut.blocks_before += next.back().block;
    bytes_before += next.back().bytes_before;
  }
  for (CursorHeap heap(std::move(cursors), descending); !heap.at_end(); heap.advance()) {
    const IndexCursor& cursor = heap.front();
    const u64 size = cursor.block().volume.bytes;
    Landmark& place = next[heap.run()];
    cut.landmarks[heap.run()] = {place.block++, place.bytes_before, size, cursor.offset(),
                                 cursor.key().head};
    place.bytes_before += size;
    if (bytes_before >= bytes) {
      cut.run = heap.run();
      break;
    }
    bytes_before += size;
    ++cut.blocks_before;
  }
  return cut;
}

/// The cut before slice `index` of `count`.
Cut cut_before(std::span<const SharedRun> runs, u64 index, u64 count, bool descending) {
  u64 blocks = 0;
  __uint128_t bytes = 0;
  for (const SharedRun& shared : runs) {
    blocks += shared.run.blocks;
    bytes += shared.run.total.bytes;
  }
  if (index > 0 && index < count)
    return find_cut(runs, static_cast<u64>(bytes * index / count), descending);
  return {.blocks_before = index == 0 ? 0 : blocks, .landmarks = Landmarks(runs.size())};
}

}  // namespace

std::vector<Run> Slice::group(std::size_t first, std::size_t count) const {
  std::vector<Run> members;
  for (const Guide& guide : guides) {
    if (guide.run < first) members.push_back(guide.block);
  }
  for (const Run& run : std::span(runs).subspan(first, count)) members.push_back(run);
  for (const Guide& guide : guides) {
    if (guide.run >= first + count) members.push_back(guide.block);
  }
  return members;
}

Slice find_slice(std::span<const SharedRun> runs, u64 index, u64 count, bool descending) {
  const Cut begin = cut_before(runs, index, count, descending);
  const Cut end = cut_before(runs, index + 1, count, descending);
  Slice slice{begin.blocks_before, end.blocks_before};
  if (slice.begin == slice.end) return slice;

  std::vector<std::size_t> numbers;  // Of each run's excerpt.
  for (u32 run = 0; run < runs.size(); ++run) {
    numbers.push_back(slice.runs.size());
    if (end.run && !end.landmarks[run]) continue;
    slice.runs.push_back(
        excerpt_of(runs[run], begin.landmarks[run], end.landmarks[run],
                   {.begins_slice = run == begin.run, .ends_slice = run == end.run}));
  }
  for (const Cut* cut : {&begin, &end}) {
    if (!cut->run) continue;
    const std::optional<Landmark>& block = cut->landmarks[*cut->run];
    const Excerpt role{.begins_slice = cut == &begin, .ends_slice = cut == &end, .is_guide = true};
    slice.guides.push_back({numbers[*cut->run], excerpt_of(runs[*cut->run], block, block, role)});
  }
  return slice;
}

}  // namespace gpusort
