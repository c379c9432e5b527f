// The memory for Parquet and Arrow files, which comes off the top of the budget. Their readers have
// it first, and then their writers. These are pure functions.
#pragma once

#include "plan/plan.hpp"

namespace gpusort {

struct TablePlan {
  u64 module_bytes = 0;  ///< The cap on Arrow's buffers.
  u64 own_bytes = 0;     ///< For records on their way in or out.
  u64 lent_bytes = 0;    ///< What the two take of the budget.

  unsigned lanes = 1;  ///< How many row groups are read at once.
  u64 batch_bytes = 0;
  u64 piece_bytes = 0;
  u64 pieces_per_lane = 0;
  u64 writers = 1;  ///< The most files that may be written at once.

  /// The pieces that the lanes and the sort hold together.
  [[nodiscard]] u64 pieces() const;
};

struct TableNeeds {
  u64 cursor_bytes = 0;  ///< What it takes to read a row group.
  u64 chunk_bytes = 0;   ///< The largest column of a row group, which bounds the size of a value.
  u64 group_bytes = 0;   ///< The records of a typical row group.
  u64 leaves = 0;
};

[[nodiscard]] TablePlan plan_tables(const Budget& budget, const TableNeeds& needs);

struct TableWriterPlan {
  u64 chunk_bytes = 0;  ///< The records that become arrays at a time.
  u64 group_bytes = 0;  ///< The records of a row group, unless its rows are given.
};

/// For one of `files` that are written at once, each on `threads` threads.
[[nodiscard]] TableWriterPlan plan_table_writer(const TablePlan& plan, u64 files, unsigned threads);

/// How the result of an Arrow stream becomes arrays: in rounds, each thread a piece at a time.
struct DecodePlan {
  unsigned threads = 1;
  u64 piece_bytes = 0;
  u64 round_bytes = 0;
};

/// Arrays take `growth` times the size of their records, and have that many `leaves`.
[[nodiscard]] DecodePlan plan_decoding(const Plan& plan, u64 growth, u64 leaves);

/// Throws if `budget` has no room for the dictionaries that all rows share.
void require_dictionary_room(u64 bytes, const Budget& budget);

}  // namespace gpusort
