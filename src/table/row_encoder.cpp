#include "table/row_encoder.hpp"

#include <array>

#include "plan/tuning.hpp"
#include "table/packing.hpp"

namespace gpusort {
namespace {

/// How small a record is assumed to be, to decide how many rows are measured at once.
constexpr u64 kSmallRecordBytes = 128;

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

void RowEncoder::encode(const ArrayView& array, const std::function<bool(Bytes)>& push) {
  for (u64 index = 0; index < array.size(); index += sizes_.size()) {
    sizes_.resize(std::min(array.size() - index, push_bytes_ / kSmallRecordBytes));
    for_blocks(index, 0, sizes_.size(),
               [&](std::span<const Item> items, RowSizes* rows) { measure(array, items, rows); });
    for (u64 first = 0, count = 0; first < sizes_.size(); first += count) {
      count = lay_out(first);
      for_blocks(index + first, first, count,
                 [&](std::span<const Item> items, RowSizes* rows) { write(array, items, rows); });
      if (!push(Bytes(records_).first(filled_))) return;
    }
    rows_before_ += sizes_.size();
  }
}

void RowEncoder::for_blocks(u64 index, u64 first, u64 count,
                            const std::function<void(std::span<const Item>, RowSizes*)>& work) {
  pool_.for_each(ceil_div(count, kBlockRows), [&](u64 block) {
    const u64 begin = block * kBlockRows;
    std::array<Item, kBlockRows> items;
    for (u32 i = 0; i < kBlockRows; ++i) items[i] = {index + begin + i, i};
    work(std::span(items).first(std::min(kBlockRows, count - begin)), &sizes_[first + begin]);
  });
}

void RowEncoder::measure(const ArrayView& array, std::span<const Item> items,
                         RowSizes* rows) const {
  std::array<KeyMeasure, kBlockRows> keys;
  for (u64 k = 0; k < keys_.size(); ++k) {
    keys_[k].write(array, items, keys.data());
    for (u64 i = 0; k + 1 == group_keys_ && i < items.size(); ++i) rows[i].group = keys[i].size;
  }
  std::array<u64, kBlockRows> values{};
  if (has_rows_) measure_values(array, items, values.data());
  for (u64 i = 0; i < items.size(); ++i) {
    rows[i].key = keys[i].size;
    rows[i].value = prefix_bytes_ + values[i];
  }
}

u64 RowEncoder::lay_out(u64 first) {
  u64 end = first;
  for (filled_ = 0; end < sizes_.size(); ++end) {
    const u64 bytes = kKeyValueHeaderBytes + sizes_[end].key + sizes_[end].value;
    if (end > first && filled_ + bytes > push_bytes_) break;
    if (bytes > std::min(budget_.host_bytes / tuning::kRecordShare, kMaxRecordBytes))
      throw_record_too_long(budget_, rows_before_ + end + 1, bytes);
    sizes_[end].start = std::exchange(filled_, filled_ + bytes);
  }
  if (filled_ > records_.size()) {
    records_ = std::vector<u8>();  // Growing it would hold both sizes at once.
    records_.resize(filled_);
  }
  return end - first;
}

void RowEncoder::write(const ArrayView& array, std::span<const Item> items, const RowSizes* rows) {
  std::array<KeyWriter, kBlockRows> keys;
  std::array<u8*, kBlockRows> values;
  for (u64 i = 0; i < items.size(); ++i) {
    u8* record = records_.data() + rows[i].start;
    put_little_endian({record, kKeyValueHeaderBytes}, key_value_header(rows[i].key, rows[i].value));
    keys[i].next = record + kKeyValueHeaderBytes;
    put_little_endian({keys[i].next + rows[i].key, prefix_bytes_}, rows[i].group);
    values[i] = keys[i].next + rows[i].key + prefix_bytes_;
  }
  for (const TableKey& key : keys_) key.write(array, items, keys.data());
  if (has_rows_) pack_values(array, items, values.data());
}

}  // namespace gpusort
