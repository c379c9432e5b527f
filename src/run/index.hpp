// Writing and reading a run's index. docs/formats.md describes the format.
#pragma once

#include <functional>

#include "run/frame_log.hpp"
#include "run/run.hpp"

namespace gpusort {

/// An entry holds this much of its key. The rest follows it in the log, and is read only to break
/// a tie, so that a cursor stays small however long the keys are.
inline constexpr u32 kKeyHeadBytes = 224;

/// Appends one run's entries to a log that nothing else appends to meanwhile.
class IndexWriter {
 public:
  /// Fills a buffer with the bytes of a key from some depth on.
  using ReadKey = std::function<void(u32 depth, MutableBytes target)>;

  /// Goes on with `begun`, whose entries end the log, if that has any blocks.
  explicit IndexWriter(FrameLog& log, const Run& begun = {})
      : log_(log), run_(begun.blocks > 0 ? begun : Run{.index_offset = log.end()}) {}

  /// Adds the next block, whose first key has `key_size` bytes and starts with `key_head`.
  void add(const Block& block, u32 key_size, Bytes key_head, const ReadKey& read_key);

  [[nodiscard]] const Run& run() const { return run_; }

 private:
  FrameLog& log_;
  Run run_;
  std::vector<u8> previous_head_;
};

/// Walks through a run's blocks.
class IndexCursor {
 public:
  IndexCursor(const FrameLog& log, const Run& run);

  [[nodiscard]] bool at_end() const { return blocks_left_ == 0; }
  [[nodiscard]] const Block& block() const { return block_; }
  void advance();

  /// Returns -1, 0 or 1 for the first keys of two cursors' blocks. See KeyView for `descending`.
  [[nodiscard]] int compare(const IndexCursor& other, bool descending) const;

 private:
  void read_entry();

  const FrameLog* log_;
  u64 blocks_left_;
  u64 next_offset_;
  Block block_;
  u32 key_size_ = 0;
  std::vector<u8> key_head_;
  u64 key_rest_offset_ = 0;
};

}  // namespace gpusort
