// What a sort has made durable, as a log of steps. docs/formats.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/marks.hpp"
#include "run/resume/file_stamp.hpp"

namespace gpusort {

inline constexpr u64 kFormatVersion = 1;

/// Which sort a folder belongs to.
struct SortIdentity {
  u64 token = 0;  ///< Drawn at random. It names the partial output, and seeds a shuffle.
  std::string ordering;
  std::string output;
  std::vector<FileStamp> inputs;
};

/// The name of a sort's output while it grows.
[[nodiscard]] inline std::string partial_output_name(const SortIdentity& identity) {
  return ".gpusort-partial-" + std::to_string(identity.token);
}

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
  u64 schema_hash = 0;  ///< A checksum of what was detected in the inputs.
  u64 data_bytes = 0;
  u64 index_bytes = 0;
  Checkpoint checkpoint;
  std::optional<Conclusion> conclusion;
  /// The inputs that are also the output file, as of the conclusion.
  std::vector<u64> inputs_in_place;
  bool is_copying = false;  ///< Whether the old output may have begun to change.

  /// Returns the manifest's first packet.
  [[nodiscard]] static std::vector<u8> encode(const SortIdentity& identity);
  /// Throws `kInvalidArgument` for a later format version, and `kCorruption` for a malformed
  /// packet.
  [[nodiscard]] static Manifest decode(Bytes first_packet);

  /// Returns the packet for `step`, made from the members that the step changes. `run` is the new
  /// run of a kRun step.
  [[nodiscard]] std::vector<u8> encode(Step step, const Run& run = {}) const;
  /// Updates the members from a step's packet.
  void apply(Bytes packet);
};

}  // namespace gpusort
