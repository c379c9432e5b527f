// A run's summary is the upper level of its index. It lets a task find a cut without reading the
// whole index. docs/formats.md describes the format.
#pragma once

#include "run/index.hpp"

namespace gpusort {

/// Locates a summary, which has an entry for each group of blocks. A run of n blocks has about
/// sqrt(n) groups.
struct Summary {
  u64 offset = 0;
  u64 entries = 0;
};

/// A run that a task has stored for all to merge.
struct SharedRun {
  Run run;
  Summary summary;
  /// `index` and `file` are as in Excerpt. SharedStore::add sets them.
  const PacketSource* index = nullptr;
  u32 file = 0;
};

/// Appends the summary of `run` to the log that holds its index.
[[nodiscard]] Summary write_summary(PacketLog& log, const Run& run);

/// A block of a run, and how to start reading at it.
struct Landmark {
  u64 block = 0;
  u64 bytes_before = 0;
  u64 bytes = 0;  ///< Of the block or, in a summary, of its group.
  u64 index_offset = 0;
  std::vector<u8> key_head;
};

/// Walks through a run's groups.
class SummaryCursor {
 public:
  SummaryCursor(const PacketSource& log, const Summary& summary);

  [[nodiscard]] bool at_end() const { return entries_left_ == 0; }
  /// The first key of the current group.
  [[nodiscard]] const IndexKey& key() const { return key_; }
  [[nodiscard]] Landmark landmark() const {
    return {block_, bytes_before_, bytes_, index_offset_, key_.head};
  }
  void advance();

 private:
  void read_entry();

  u64 entries_left_;
  u64 next_offset_;
  u64 block_ = 0;
  u64 blocks_ = 0;
  u64 bytes_before_ = 0;
  u64 bytes_ = 0;
  u64 index_offset_ = 0;
  IndexKey key_;
};

}  // namespace gpusort
