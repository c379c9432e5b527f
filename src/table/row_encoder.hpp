#pragma once

#include <array>
#include <functional>
#include <vector>

#include "base/thread_pool.hpp"
#include "layout/layout_compiler.hpp"
#include "plan/plan.hpp"
#include "table/packing.hpp"
#include "table/table_key.hpp"

namespace gpusort {

/// The bytes of each value before its row.
[[nodiscard]] inline u32 row_prefix_bytes(const LayoutCompiler& layout) {
  return layout.extras().group_keys ? sizeof(u32) : 0;
}

/// Whole key-value records.
struct EncodedRows {
  Bytes bytes;
  u64 count = 0;
  std::span<const u64> anchors;  ///< Where some of them start.
};

/// Turns the rows of Arrow arrays into key-value records, on all threads. A value is the size of
/// the group's key if only some keys form a group, and then the packed row.
class RowEncoder {
 public:
  /// The references must outlive it. It makes `push_bytes` of records at a time.
  RowEncoder(const Field& root, const LayoutCompiler& layout, const Budget& budget,
             ThreadPool& pool, u64 push_bytes);

  /// Calls `push` with the records of all rows, in order and some at a time, while that returns
  /// true.
  void encode(const ArrayView& array, const std::function<bool(const EncodedRows&)>& push);

 private:
  /// The sizes of the records of up to kBlockRows rows.
  struct Block {
    u64 start = 0;                             ///< Of its records, among those of all blocks.
    std::array<u64, kBlockRows + 1> starts{};  ///< Of each record within it, and then its end.
    std::array<u32, kBlockRows> keys{};
    std::array<u32, kBlockRows> groups{};
  };

  /// Fills `blocks_` for `count` rows of `array` from `index` on. The other functions number those
  /// rows from 0.
  void measure(const ArrayView& array, u64 index, u64 count);
  void measure_block(const ArrayView& array, std::span<const Item> items, Block& block) const;
  [[nodiscard]] u64 start_of(u64 row) const {
    const Block& block = blocks_[row / kBlockRows];
    return block.start + block.starts[row % kBlockRows];
  }
  /// Makes the records of the rows from `first` up to `end`.
  [[nodiscard]] EncodedRows write(const ArrayView& array, u64 index, u64 first, u64 end);
  /// `items` are the rows from `first` on, within one block.
  void write_block(const ArrayView& array, std::span<const Item> items, u64 first,
                   u8* target) const;

  const Budget& budget_;
  ThreadPool& pool_;
  const u64 push_bytes_;
  const u64 group_keys_;
  const u32 prefix_bytes_;
  const bool has_rows_;  // An argsort needs only the keys.
  std::vector<TableKey> keys_;
  std::vector<Block> blocks_;  // The last is empty if the others are full.
  std::vector<u8> records_;
  std::vector<u64> anchors_;
  u64 rows_before_ = 0;
};

}  // namespace gpusort
