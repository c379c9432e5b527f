#include "table/row_encoder.hpp"

#include "base/intrinsics.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// How small a record is assumed to be, to decide how many rows are measured at once.
constexpr u64 kSmallRecordBytes = 128;
constexpr u64 kRowsPerAnchor = 32;

/// Calls `work` with the items of `count` rows from `index` on, which are at most a block.
template <class Work>
void with_items(u64 index, u64 count, const Work& work) {
  std::array<Item, kBlockRows> items;
  for (u32 i = 0; i < count; ++i) items[i] = {index + i, i};
  work(std::span<const Item>(items).first(count));
}

}  // namespace

RowEncoder::RowEncoder(const Field& root, const LayoutCompiler& layout, const Budget& budget,
                       ThreadPool& pool, u64 push_bytes)
    : budget_(budget),
      pool_(pool),
      push_bytes_(push_bytes),
      group_keys_(layout.extras().group_keys.value_or(0)),
      prefix_bytes_(row_prefix_bytes(layout)),
      has_rows_(!layout.extras().argsorts),
      keys_(table_keys(root, layout.request())) {}

void RowEncoder::encode(const ArrayView& array,
                        const std::function<bool(const EncodedRows&)>& push) {
  for (u64 index = 0, count = 0; index < array.size(); index += count, rows_before_ += count) {
    count = std::min(array.size() - index, push_bytes_ / kSmallRecordBytes);
    measure(array, index, count);
    for (u64 first = 0, end = 0; first < count; first = end) {
      end = partition_point<u64>(first + 1, count, [&](u64 row) {
        return start_of(row + 1) - start_of(first) <= push_bytes_;
      });
      // A record that is too long is also longer than `push_bytes_`, and so comes alone.
      const u64 bytes = start_of(first + 1) - start_of(first);
      if (bytes > std::min(budget_.host_bytes / tuning::kRecordShare, kMaxRecordBytes))
        throw_record_too_long(budget_, rows_before_ + first + 1, bytes);
      if (!push(write(array, index, first, end))) return;
    }
  }
}

void RowEncoder::measure(const ArrayView& array, u64 index, u64 count) {
  blocks_.resize(count / kBlockRows + 1);
  pool_.for_each(ceil_div(count, kBlockRows), [&](u64 number) {
    const u64 begin = number * kBlockRows;
    with_items(index + begin, std::min(kBlockRows, count - begin),
               [&](std::span<const Item> items) { measure_block(array, items, blocks_[number]); });
  });
  for (u64 i = 1; i < blocks_.size(); ++i)
    blocks_[i].start = blocks_[i - 1].start + blocks_[i - 1].starts.back();
}

void RowEncoder::measure_block(const ArrayView& array, std::span<const Item> items,
                               Block& block) const {
  std::array<KeyMeasure, kBlockRows> keys;
  for (u64 k = 0; k < keys_.size(); ++k) {
    keys_[k].write(array, items, keys.data());
    for (u64 i = 0; k + 1 == group_keys_ && i < items.size(); ++i)
      block.groups[i] = static_cast<u32>(keys[i].size);
  }
  std::array<u64, kBlockRows> values{};
  if (has_rows_) measure_values(array, items, values.data());
  for (u64 i = 0; i < items.size(); ++i) {
    block.keys[i] = static_cast<u32>(keys[i].size);
    block.starts[i + 1] =
        block.starts[i] + kKeyValueHeaderBytes + keys[i].size + prefix_bytes_ + values[i];
  }
}

EncodedRows RowEncoder::write(const ArrayView& array, u64 index, u64 first, u64 end) {
  const u64 origin = start_of(first);
  const u64 bytes = start_of(end) - origin;
  if (bytes > records_.size()) {
    records_ = std::vector<u8>();  // Growing it would hold both sizes at once.
    records_.resize(bytes);
  }
  const u64 aligned = round_down(first, kBlockRows);
  pool_.for_each(ceil_div(end - aligned, kBlockRows), [&](u64 number) {
    const u64 begin = std::max(first, aligned + number * kBlockRows);
    with_items(index + begin, std::min(end, aligned + (number + 1) * kBlockRows) - begin,
               [&](std::span<const Item> items) {
                 write_block(array, items, begin, records_.data() + (start_of(begin) - origin));
               });
  });
  anchors_.clear();
  for (u64 row = first; row < end; row += kRowsPerAnchor)
    anchors_.push_back(start_of(row) - origin);
  return {Bytes(records_).first(bytes), end - first, anchors_};
}

void RowEncoder::write_block(const ArrayView& array, std::span<const Item> items, u64 first,
                             u8* target) const {
  const Block& block = blocks_[first / kBlockRows];
  std::array<KeyWriter, kBlockRows> keys;
  std::array<u8*, kBlockRows> values;
  for (u64 i = 0, row = first % kBlockRows; i < items.size(); ++i, ++row) {
    const u64 bytes = block.starts[row + 1] - block.starts[row];
    const u64 key = block.keys[row];
    put_little_endian({target, kKeyValueHeaderBytes},
                      key_value_header(key, bytes - kKeyValueHeaderBytes - key));
    keys[i].next = target + kKeyValueHeaderBytes;
    put_little_endian({keys[i].next + key, prefix_bytes_}, block.groups[row]);
    values[i] = keys[i].next + key + prefix_bytes_;
    target += bytes;
  }
  for (const TableKey& key : keys_) key.write(array, items, keys.data());
  if (has_rows_) pack_values(array, items, values.data());
}

}  // namespace gpusort
