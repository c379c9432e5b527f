// What a sort has made durable, as a log of steps. docs/formats.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/run.hpp"

namespace gpusort {

inline constexpr u64 kFormatVersion = 1;

struct FileStamp {
  u64 size = 0;
  u64 modified = 0;  ///< In nanoseconds.
  u64 sample = 0;    ///< A checksum of its first and last bytes.

  bool operator==(const FileStamp&) const = default;
};

/// Which sort a folder belongs to.
struct SortIdentity {
  u64 token = 0;  ///< Drawn at random. It names the partial output, and seeds a shuffle.
  std::string ordering;
  std::string output;
  std::vector<FileStamp> inputs;
};

/// Where the next record to be read starts.
struct InputMark {
  u64 input = 0;
  u64 bytes = 0;  ///< After that input's header.
  u64 rows = 0;   ///< With its header.

  bool operator==(const InputMark&) const = default;
};

/// What `--verify` has seen of the output.
struct OutputTally {
  u64 hash = 0;
  u64 counted_lines = 0;
};

/// What is durable of the output.
struct OutputMark {
  u64 bytes = 0;           ///< As stored.
  std::optional<u64> crc;  ///< Of those. Release 0.1 recorded none.
  OutputTally tally;
};

/// How far a merge of some neighbouring runs has come, into another run or into the output.
struct MergeMark {
  u64 first_run = 0;
  u64 runs = 0;
  u64 blocks = 0;  ///< So many, in the order of their first records, start at or before the cut.
  u64 records = 0;
  bool is_last = false;
  Run run;
  OutputMark output;
};

/// Puts the run that a finished merge has made in the place of those that it took.
void replace_runs(std::vector<Run>& runs, const MergeMark& merged);

/// The output is whole, and only has to take its name.
struct Conclusion {
  FileStamp output;
  u64 records = 0;
  std::optional<u64> crc;  ///< As in OutputMark.
};

struct Manifest {
  enum class Step : u8 {
    kRun = 1,
    kInputEnded,
    kWindow,
    kMerged,
    kConcludedWithoutCrc,
    kCopying,
    kConcluded
  };

  SortIdentity identity;
  u64 schema_hash = 0;  ///< Of what was detected in the inputs.
  u64 data_bytes = 0;
  u64 index_bytes = 0;
  u64 records_in = 0;
  u64 dropped_hash = 0;
  InputMark input;
  bool input_has_ended = false;
  std::vector<Run> runs;
  std::optional<MergeMark> merge;
  std::optional<Conclusion> conclusion;
  std::vector<u64> inputs_in_place;  ///< Those that are the output too, as of the conclusion.
  bool is_copying = false;           ///< Whether the old output may have begun to change.

  /// The first packet.
  [[nodiscard]] static std::vector<u8> encode(const SortIdentity& identity);
  /// Throws `kInvalidArgument` for a later version, and `kCorruption` for nonsense.
  [[nodiscard]] static Manifest decode(Bytes first_packet);

  /// The packet for a step, from the members that it changes. A new run is given apart.
  [[nodiscard]] std::vector<u8> encode(Step step, const Run& run = {}) const;
  /// Takes the step of such a packet.
  void apply(Bytes packet);
};

}  // namespace gpusort
