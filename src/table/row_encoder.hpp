#pragma once

#include <functional>
#include <vector>

#include "base/thread_pool.hpp"
#include "layout/layout_compiler.hpp"
#include "plan/plan.hpp"
#include "table/table_key.hpp"

namespace gpusort {

/// The bytes of each value before its row.
[[nodiscard]] inline u32 row_prefix_bytes(const LayoutCompiler& layout) {
  return layout.extras().group_keys ? sizeof(u32) : 0;
}

/// Turns the rows of Arrow arrays into key-value records, on all threads. A value is the size of
/// the group's key if only some keys form a group, and then the packed row.
class RowEncoder {
 public:
  /// The references must outlive it. It makes `push_bytes` of records at a time.
  RowEncoder(const Field& root, const LayoutCompiler& layout, const Budget& budget,
             ThreadPool& pool, u64 push_bytes);

  /// Calls `push` with the records of all rows, in order and some at a time, while that returns
  /// true.
  void encode(const ArrayView& array, const std::function<bool(Bytes)>& push);

 private:
  struct RowSizes {
    u64 group;
    u64 key;
    u64 value;
    u64 start;  ///< Of its record in `records_`.
  };

  /// Calls `work(items, rows)` for blocks of the `count` rows that start at `sizes_[first]`, and at
  /// `index` in the array.
  void for_blocks(u64 index, u64 first, u64 count,
                  const std::function<void(std::span<const Item>, RowSizes*)>& work);
  void measure(const ArrayView& array, std::span<const Item> items, RowSizes* rows) const;
  void write(const ArrayView& array, std::span<const Item> items, const RowSizes* rows);
  /// Gives a start to as many rows from `sizes_[first]` on as fit in `records_`. Returns how many.
  [[nodiscard]] u64 lay_out(u64 first);

  const Budget& budget_;
  ThreadPool& pool_;
  const u64 push_bytes_;
  const u64 group_keys_;
  const u32 prefix_bytes_;
  const bool has_rows_;  // An argsort needs only the keys.
  std::vector<TableKey> keys_;
  std::vector<RowSizes> sizes_;
  std::vector<u8> records_;
  u64 filled_ = 0;
  u64 rows_before_ = 0;
};

}  // namespace gpusort
