// How far a sort has come, in terms that do not depend on its budget or its backend.
#pragma once

#include <optional>
#include <vector>

#include "run/run.hpp"

namespace gpusort {

/// Where the next record to be read starts.
struct InputMark {
  u64 input = 0;
  u64 bytes = 0;  ///< Counted from the end of that input's header.
  u64 rows = 0;   ///< Including the header's rows.

  bool operator==(const InputMark&) const = default;
};

/// What verification has accumulated over the output so far.
struct OutputTally {
  u64 hash = 0;
  u64 counted_lines = 0;
};

/// What is durable of the output.
struct OutputMark {
  u64 bytes = 0;           ///< The size in the file, after any compression.
  std::optional<u64> crc;  ///< The CRC of those bytes. Absent in manifests of release 0.1.
  OutputTally tally;
};

/// How far a merge of some neighbouring runs has come, into another run or into the output.
struct MergeMark {
  u64 first_run = 0;
  u64 runs = 0;
  u64 blocks = 0;  ///< The number of blocks whose first record is at or before the cut.
  u64 records = 0;
  bool is_last = false;
  Run run;
  OutputMark output;
  /// The records before the cut that belong to its group, if the first several of a group stay.
  u64 group_records = 0;
};

/// Puts the run that a finished merge has made in the place of those that it took.
inline void replace_runs(std::vector<Run>& runs, const MergeMark& merged) {
  const auto first = runs.begin() + static_cast<std::ptrdiff_t>(merged.first_run);
  *first = merged.run;
  runs.erase(first + 1, first + static_cast<std::ptrdiff_t>(merged.runs));
}

/// All that a later attempt needs to go on.
struct Checkpoint {
  u64 records_in = 0;
  u64 dropped_hash = 0;
  InputMark input;
  bool input_has_ended = false;
  std::vector<Run> runs;
  std::optional<MergeMark> merge;
};

}  // namespace gpusort
