// Receipts: the commit markers through which tasks communicate in the work folder. docs/formats.md
// describes the format.
#pragma once

#include <vector>

#include "gpusort/stats.hpp"
#include "output/result_sink.hpp"
#include "run/resume/manifest.hpp"
#include "run/summary.hpp"

namespace gpusort {

/// What the first task detected or chose at random. All other tasks adopt it.
struct SortReceipt {
  SortIdentity identity;
  u64 parts = 0;
  u64 random_seed = 0;
  std::vector<u8> findings;  ///< See Source::findings.
  std::vector<u64> inputs_in_place;
};

/// A share of the inputs has been sorted into runs.
struct PartReceipt {
  u64 attempt = 0;  ///< Drawn at random. It names the attempt's files.
  Stats counts;
  Share share;
  u64 input_hash = 0;  ///< `input_hash` and `dropped_hash` are for verification.
  u64 dropped_hash = 0;
  std::vector<SharedRun> runs;
};

/// How many slices there are.
struct SlicingReceipt {
  u64 slices = 0;
};

/// A slice has been merged.
struct SliceReceipt {
  u64 attempt = 0;
  Stats counts;
  u64 runs_hash = 0;  ///< The `hash_of_runs` of the runs that were merged.
  u64 begin = 0;      ///< `begin` and `end` are as in Slice.
  u64 end = 0;
  u64 checksum = 0;      ///< The CRC-32 of its file.
  u64 dropped_hash = 0;  ///< `dropped_hash`, `tally` and `keys` are for verification.
  OutputTally tally;
  KeyRange keys;
  /// The modification time of the slice's file. It is 0 in receipts from release 0.1, which have a
  /// checksum only for a bare slice.
  u64 modified = 0;
};

/// The slices have been checked and joined, and the result is about to be renamed to the output. If
/// the output is also an input, a later attempt can no longer read that input.
struct JoinReceipt {
  Wrapping wrapping;
  FileStamp result;
};

/// The result is about to be copied over the old output, instead of renamed.
struct CopyReceipt {};

/// The output is in place.
struct EndReceipt {
  std::vector<FileStamp> outputs;
  /// As in JoinReceipt. An attempt that is still copying will leave the output with this stamp.
  FileStamp result;
};

/// Encodes a receipt as one packet.
template <class Receipt>
[[nodiscard]] std::vector<u8> encode_receipt(Receipt receipt);
/// Throws as Manifest::decode.
template <class Receipt>
[[nodiscard]] Receipt decode_receipt(Bytes packet);

/// A fingerprint of the attempts whose runs were published. Two attempts at one share may make
/// different runs.
[[nodiscard]] u64 hash_of_runs(std::span<const PartReceipt> parts);

}  // namespace gpusort
