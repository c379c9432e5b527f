// What tasks tell each other through the work folder. docs/formats.md describes the format.
#pragma once

#include <vector>

#include "gpusort/stats.hpp"
#include "output/result_sink.hpp"
#include "run/manifest.hpp"
#include "run/summary.hpp"

namespace gpusort {

/// What the first task has found or drawn, for all to go by.
struct SortReceipt {
  SortIdentity identity;
  u64 parts = 0;
  u64 random_seed = 0;
  std::vector<u8> findings;  ///< See Source.
  std::vector<u64> inputs_in_place;
};

/// A part of the inputs has become runs.
struct PartReceipt {
  u64 attempt = 0;  ///< Drawn at random. It names the attempt's files.
  Stats counts;
  Share share;
  u64 input_hash = 0;  ///< These two are for `--verify`.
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
  u64 runs_hash = 0;  ///< Tells which runs it was cut from.
  u64 begin = 0;      ///< These two are as in Slice.
  u64 end = 0;
  u64 checksum = 0;      ///< The CRC-32 of its file.
  u64 dropped_hash = 0;  ///< These three are for `--verify`.
  OutputTally tally;
  KeyRange keys;
  /// Its file's time. It is 0 from release 0.1, which had a checksum only for a bare slice.
  u64 modified = 0;
};

/// The slices have been checked and joined, and the result is about to take the output's name. If
/// that was an input's, a later attempt must do without it.
struct JoinReceipt {
  Wrapping wrapping;
  FileStamp result;
};

/// The result is about to be copied over the old output instead.
struct CopyReceipt {};

/// The output is in place.
struct EndReceipt {
  std::vector<FileStamp> outputs;
  FileStamp result;  ///< As in JoinReceipt. An attempt that is still copying will leave that.
};

/// Each of the above is one packet.
template <class Receipt>
[[nodiscard]] std::vector<u8> encode_receipt(Receipt receipt);
/// Throws as Manifest::decode.
template <class Receipt>
[[nodiscard]] Receipt decode_receipt(Bytes packet);

/// Two attempts at a part may make different runs, so this tells which attempts have won.
[[nodiscard]] u64 hash_of_runs(std::span<const PartReceipt> parts);

}  // namespace gpusort
