// Cutting the merged order of some runs into windows, from their indexes alone.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "run/cursor_tree.hpp"
#include "run/index.hpp"

namespace gpusort {

/// Which records of a window's blocks belong to the window. Records are numbered through the
/// blocks, run after run, so that (key, number) orders them as (key, run, position) does.
struct Cuts {
  std::vector<u32> run_starts;  ///< Each run's first number, then the count of all records.
  std::optional<u32> begin;     ///< The window's first record, unless it is the first window.
  std::optional<u32> end;       ///< The next window's first record, unless it is the last.
  std::vector<u32> guides;  ///< The runs that only supply `begin` or `end`. See Excerpt::is_guide.
};

/// A block that two consecutive windows need: its index in the later window, and its byte offset in
/// the earlier one.
struct SharedBlock {
  std::size_t number = 0;
  u64 earlier_offset = 0;
};

/// The records between two cuts, and the blocks that may hold them.
struct Window {
  std::vector<Block> blocks;
  std::vector<SharedBlock> shared;  ///< The blocks that the previous window had too.
  Volume volume;
  Cuts cuts;
  u64 blocks_passed = 0;        ///< How many of all blocks start at or before its end.
  std::vector<Place> finished;  ///< What no later window reads.
};

/// How the runs of a merge are ordered and cut.
struct MergeOrder {
  bool descending = false;    ///< See KeyView.
  bool whole_groups = false;  ///< See GroupRule::cuts_between_groups.
};

/// Takes the blocks of some runs in the order of their first records, each of which is the cut in
/// turn. Blocks are numbered from 1 in that order.
class BlockWalk {
 public:
  BlockWalk(const PacketLog& log, std::span<const Run> runs, const MergeOrder& order);

  [[nodiscard]] bool at_end() const { return blocks_.at_end(); }
  [[nodiscard]] const Block& next() const { return blocks_.front().block(); }
  /// Moves the cut to the next block, and returns its run.
  u32 advance();

  [[nodiscard]] u64 passed() const { return passed_; }
  /// The number of the last block of `run` so far, or 0.
  [[nodiscard]] u64 last_of(u32 run) const { return last_[run]; }
  /// The blocks up to this number start before the cut, even if that moves back to the start of its
  /// group. So one that has a *lone* record is finished, although its run has no later block yet.
  [[nodiscard]] u64 settled() const { return settled_; }

 private:
  CursorTree<IndexCursor> blocks_;
  bool whole_groups_;
  u64 passed_ = 0;
  u64 settled_ = 0;
  std::vector<u64> last_;
};

/// The most that the lone records of `runs` take at any cut, where they are not settled.
[[nodiscard]] Volume measure_lone_records(const PacketLog& log, std::span<const Run> runs,
                                          const MergeOrder& order);

/// Yields the windows of a merge in order. Each cut is the first record of some block, so the
/// blocks of a window fill it evenly, whatever the keys. Reads no block.
class WindowCursor {
 public:
  /// If excerpts among `runs` have the cuts of a slice, it yields only what lies between those.
  WindowCursor(const PacketLog& log, std::span<const Run> runs, const MergeOrder& order);

  /// Returns the longest next window that fits in `room` and has about `max_blocks` at most, or
  /// nothing after the last. `room` must hold each run's edge, the lone records, and one more
  /// block.
  [[nodiscard]] std::optional<Window> next(const Volume& room, u64 max_blocks);

  /// Resumes after the window whose `blocks_passed` was `blocks`. Calls `finish` with the places of
  /// each block that no later window reads.
  void skip(u64 blocks, const std::function<void(std::span<const Place>)>& finish);

 private:
  /// Moves the block that starts first into `taken_`, and returns its run.
  u32 take_block();
  /// Moves the blocks of lone records that are settled from `taken_` to `finished`.
  void drop_settled(std::vector<Place>& finished);

  BlockWalk walk_;
  std::vector<u32> guides_;
  bool ends_with_cut_ = false;
  bool has_ended_;
  /// Between windows: each run's last block that starts at or before the cut, if it has one.
  std::vector<std::vector<Block>> taken_;
  std::vector<std::optional<u64>> taken_at_;  // Each such block's offset in the last window.
  std::optional<u32> cut_run_;                // The run whose last taken block starts with the cut.
};

}  // namespace gpusort
