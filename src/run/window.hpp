// Cutting the merged order of some runs into windows, from their indexes alone.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "run/cursor_heap.hpp"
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

/// Yields the windows of a merge in order. Each cut is the first record of some block, so the
/// blocks of a window fill it evenly, whatever the keys. Reads no block.
class WindowCursor {
 public:
  /// If excerpts among `runs` have the cuts of a slice, it yields only what lies between those.
  WindowCursor(const PacketLog& log, std::span<const Run> runs, bool descending);

  /// Returns the longest next window that fits in `room` and has about `max_blocks` at most, or
  /// nothing after the last. `room` must hold the largest block of each run, and one more.
  [[nodiscard]] std::optional<Window> next(const Volume& room, u64 max_blocks);

  /// Resumes after the window whose `blocks_passed` was `blocks`. Calls `finish` with the places of
  /// each block that no later window reads.
  void skip(u64 blocks, const std::function<void(std::span<const Place>)>& finish);

 private:
  /// Moves the block that starts first into `taken_`, and returns its run.
  u32 take_block();

  CursorHeap<IndexCursor> heap_;
  std::vector<u32> guides_;
  bool ends_with_cut_ = false;
  bool has_ended_;
  u64 blocks_passed_ = 0;
  /// Between windows: each run's last block that starts at or before the cut, if it has one.
  std::vector<std::vector<Block>> taken_;
  std::vector<std::optional<u64>> taken_at_;  // Each such block's offset in the last window.
  std::optional<u32> cut_run_;                // The run whose last taken block starts with the cut.
};

}  // namespace gpusort
