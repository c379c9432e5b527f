// A run: sorted records in blocks, and an index of the blocks' first keys.
#pragma once

#include <optional>
#include <vector>

#include "plan/volume.hpp"
#include "run/store/place.hpp"

namespace gpusort {

/// The form in which an extent is stored. Only nvCOMP reads its ANS format, so runs that outlive
/// their sort never have it.
enum class Packing : u8 { kRaw, kZstd, kAns };

/// The unit in which a run is written, read and checksummed. It fits in one buffer of a ring.
struct Extent {
  Place place;
  u64 raw_size = 0;
  u64 checksum = 0;  ///< Of the bytes as they are stored.
  u64 padding = 0;   ///< The unused bytes after it, if it ends an aligned write.
  Packing packing = Packing::kRaw;
};

/// Whole records of a run. A block is one extent, unless a long record makes it larger than
/// `Plan::extent_bytes`.
struct Block {
  Volume volume;
  std::vector<Extent> extents;
};

class PacketSource;

/// What it takes to read some blocks of a run that another task has stored.
struct Excerpt {
  const PacketSource* index = nullptr;
  u32 file = 0;  ///< The `Place::file` of its extents.
  /// The head of its first key, needed if the index prefix-compresses that key.
  std::vector<u8> first_head;
  bool begins_slice = false;  ///< Its first record is the first to merge.
  bool ends_slice = false;    ///< The first record of its last block is the first not to merge.
  bool is_guide = false;      ///< It only marks a slice's cut, and none of its records are merged.
};

/// All that stays in memory of a run. Its blocks are found through its index.
struct Run {
  u64 index_offset = 0;  ///< The offset of its first entry in the PacketLog.
  u64 blocks = 0;
  Volume total;
  Volume largest_block;  ///< The maximum over the blocks, in each measure separately.
  std::optional<Excerpt> excerpt;
  /// As `largest_block`, over the blocks of several records. Unset until `measure_edge` is called.
  std::optional<Volume> edge;
};

}  // namespace gpusort
