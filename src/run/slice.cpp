#include "run/slice.hpp"

#include "run/cursor_tree.hpp"

namespace gpusort {
namespace {

/// For each run, its last block so far in the order of their first records.
using Landmarks = std::vector<std::optional<Landmark>>;

struct Cut {
  u64 blocks_before = 0;
  /// The run whose landmark starts at the cut. None before the first record or after the last.
  std::optional<u32> run;
  Landmarks landmarks;  ///< Each run's last block that starts at or before the cut.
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

std::vector<SummaryCursor> summaries_of(std::span<const SharedRun> runs) {
  std::vector<SummaryCursor> cursors;
  cursors.reserve(runs.size());
  for (const SharedRun& run : runs) cursors.emplace_back(*run.index, run.summary);
  return cursors;
}

/// Finds cuts in ascending order. It skips whole groups of blocks by the runs' summaries, and reads
/// the indexes only near each cut.
class CutFinder {
 public:
  CutFinder(std::span<const SharedRun> runs, bool descending)
      : runs_(runs),
        descending_(descending),
        groups_(summaries_of(runs), descending),
        next_(runs.size()),
        last_(runs.size()) {}

  /// The cut before slice `index` of `count`.
  Cut before_slice(u64 index, u64 count) {
    u64 blocks = 0;
    __uint128_t bytes = 0;
    for (const SharedRun& shared : runs_) {
      blocks += shared.run.blocks;
      bytes += shared.run.total.bytes;
    }
    if (index > 0 && index < count) return after(static_cast<u64>(bytes * index / count));
    return {.blocks_before = index == 0 ? 0 : blocks, .landmarks = Landmarks(runs_.size())};
  }

 private:
  /// Returns the cut at the first block that has at least `bytes` of blocks before it.
  Cut after(u64 bytes) {
    approach(bytes);
    Cut cut;
    u64 bytes_before = 0;
    for (const Landmark& next : next_) {
      cut.blocks_before += next.block;
      bytes_before += next.bytes_before;
    }
    CursorTree blocks(std::move(cursors_), descending_);
    for (; !blocks.at_end(); blocks.advance(), ++cut.blocks_before) {
      const IndexCursor& cursor = blocks.front();
      const u64 size = cursor.block().volume.bytes;
      Landmark& next = next_[blocks.run()];
      last_[blocks.run()] = {next.block, next.bytes_before, size, cursor.offset(),
                             cursor.key().head};
      if (bytes_before >= bytes) break;
      next = {next.block + 1, next.bytes_before + size};
      bytes_before += size;
    }
    if (!blocks.at_end()) cut.run = blocks.run();
    cut.landmarks = last_;
    cursors_ = std::move(blocks).release();
    return cut;
  }

  /// Skips groups while their total stays within `bytes`, so that each starts before the cut. Moves
  /// each run's cursor to the start of its last skipped group.
  void approach(u64 bytes) {
    Landmarks passed(runs_.size());
    for (; !groups_.at_end(); groups_.advance()) {
      Landmark group = groups_.front().landmark();
      if (group_bytes_ + group.bytes > bytes) break;
      group_bytes_ += group.bytes;
      if (group.block > next_[groups_.run()].block) passed[groups_.run()] = std::move(group);
    }
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      const bool is_open = run < cursors_.size();
      if (is_open && !passed[run]) continue;
      IndexCursor cursor(*runs_[run].index, excerpt_of(runs_[run], passed[run], std::nullopt));
      if (is_open) {
        cursors_[run] = std::move(cursor);
      } else {
        cursors_.push_back(std::move(cursor));
      }
      next_[run] = passed[run].value_or(Landmark{});
    }
  }

  const std::span<const SharedRun> runs_;
  const bool descending_;
  CursorTree<SummaryCursor> groups_;
  u64 group_bytes_ = 0;  // The bytes of the groups skipped so far.
  std::vector<IndexCursor> cursors_;
  std::vector<Landmark> next_;  // The number of each cursor's block, and the bytes before it.
  Landmarks last_;
};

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
  CutFinder cuts(runs, descending);
  const Cut begin = cuts.before_slice(index, count);
  const Cut end = cuts.before_slice(index + 1, count);
  Slice slice{begin.blocks_before, end.blocks_before};
  if (slice.begin == slice.end) return slice;

  std::vector<std::size_t> numbers;  // The index of each run's excerpt in `slice.runs`.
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
