// Writing and reading a run's index. docs/formats.md describes the format.
#pragma once

#include <functional>

#include "run/run.hpp"
#include "run/store/numbers.hpp"
#include "run/store/packet_log.hpp"

namespace gpusort {

/// An entry holds this much of its key. The rest follows it in the log, and is read only to break
/// a tie, so that a cursor stays small however long the keys are.
inline constexpr u32 kKeyHeadBytes = 224;

/// The first key of a block.
struct IndexKey {
  const PacketSource* log = nullptr;
  u32 size = 0;
  std::vector<u8> head;
  u64 rest_offset = 0;  ///< Where the rest of the key starts in the log.
  /// A lower bound for the bytes that it shares with the key before it in its run.
  u32 shared = 0;

  struct Match {
    int order = 0;   ///< -1, 0 or 1, as this key comes before, with or after the other.
    u32 shared = 0;  ///< The length of their common prefix.
  };

  /// Compares with a key that has the same first `depth` bytes. See KeyView for `descending`.
  [[nodiscard]] Match match(const IndexKey& other, bool descending, u32 depth = 0) const;

  /// Replaces this key by the next one, which is read from the rest of `entry`.
  void take(NumberReader& entry);
};

/// Appends to `entry` a key of `size` bytes that starts with `head`, prefix-compressed against
/// `previous_head`. Then sets `previous_head` to `head`. See IndexKey for `shared`.
void put_key(std::vector<u8>& entry, u32 size, Bytes head, std::vector<u8>& previous_head,
             u32 shared = 0);

/// Appends one run's entries to a log that nothing else appends to meanwhile.
class IndexWriter {
 public:
  /// Fills a buffer with the bytes of a key from some depth on.
  using ReadKey = std::function<void(u32 depth, MutableBytes target)>;

  /// If `begun` has blocks, continues that run, whose entries must be the last in the log.
  explicit IndexWriter(PacketLog& log, const Run& begun = {})
      : log_(log), run_(begun.blocks > 0 ? begun : Run{.index_offset = log.end()}) {}

  /// Adds the next block, whose first key has `key_size` bytes and starts with `key_head`. See
  /// IndexKey for `shared`.
  void add(const Block& block, u32 key_size, Bytes key_head, const ReadKey& read_key,
           u32 shared = 0);

  [[nodiscard]] const Run& run() const { return run_; }

 private:
  PacketLog& log_;
  Run run_;
  std::vector<u8> previous_head_;
};

/// Walks through a run's blocks.
class IndexCursor {
 public:
  /// `log` holds the run's index, unless the run is an excerpt, which names its own.
  IndexCursor(const PacketSource& log, const Run& run);

  [[nodiscard]] bool at_end() const { return blocks_left_ == 0; }
  [[nodiscard]] const Block& block() const { return block_; }
  [[nodiscard]] const IndexKey& key() const { return key_; }
  /// The offset of the current block's entry in the log.
  [[nodiscard]] u64 offset() const { return offset_; }
  void advance();

 private:
  void read_entry();

  u32 file_;
  u64 blocks_left_;
  u64 offset_ = 0;
  u64 next_offset_;
  Block block_;
  IndexKey key_;
};

/// Reads the index of `run`, and sets its `edge`.
void measure_edge(const PacketSource& log, Run& run);

}  // namespace gpusort
