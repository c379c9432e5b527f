#include "run/index.hpp"

#include <algorithm>
#include <cstring>

#include "keys/key_view.hpp"
#include "plan/footprint.hpp"
#include "plan/tuning.hpp"
#include "run/numbers.hpp"

namespace gpusort {
namespace {

/// The rest of a long key is cut into frames of this size.
constexpr u32 kKeyFrameBytes = 16 * kKiB;

int compare_common_part(Bytes a, Bytes b) {
  const std::size_t size = std::min(a.size(), b.size());
  return size == 0 ? 0 : compare_values(std::memcmp(a.data(), b.data(), size), 0);
}

}  // namespace

void IndexWriter::add(const Block& block, u32 key_size, Bytes key_head, const ReadKey& read_key) {
  const u64 shared = std::ranges::mismatch(key_head, previous_head_).in1 - key_head.begin();
  std::vector<u8> entry;
  put_numbers(entry, {block.volume.records, block.volume.key_bytes, block.extents.size()});
  for (const auto& [place, raw_size, sum, padding] : block.extents) {
    put_numbers(entry, {place.file, place.offset, place.size, raw_size, sum, padding});
  }
  put_numbers(entry, {key_size, shared});
  entry.insert(entry.end(), key_head.begin() + static_cast<std::ptrdiff_t>(shared), key_head.end());
  log_.append(entry);
  previous_head_.assign(key_head.begin(), key_head.end());

  constexpr u32 kReadBytes = 16 * kKeyFrameBytes;  // Each read waits for the backend.
  for (u32 depth = kKeyHeadBytes; depth < key_size; depth += kReadBytes) {
    entry.resize(std::min(kReadBytes, key_size - depth));
    read_key(depth, entry);
    for (u64 at = 0; at < entry.size(); at += kKeyFrameBytes) {
      log_.append(Bytes(entry).subspan(at, std::min<u64>(kKeyFrameBytes, entry.size() - at)));
    }
  }

  ++run_.blocks;
  run_.total += block.volume;
  run_.largest_block = run_.largest_block.max(block.volume);
}

IndexCursor::IndexCursor(const FrameLog& log, const Run& run)
    : log_(&log), blocks_left_(run.blocks), next_offset_(run.index_offset) {
  if (!at_end()) read_entry();
}

void IndexCursor::advance() {
  --blocks_left_;
  if (!at_end()) read_entry();
}

void IndexCursor::read_entry() {
  const std::vector<u8> frame = log_->read(next_offset_);
  NumberReader entry(frame);
  block_.volume = {.records = entry.take(kMaxBatchRecords), .key_bytes = entry.take()};
  block_.extents.resize(entry.take(entry.left()));
  for (Extent& extent : block_.extents) {
    extent.place = {static_cast<u32>(entry.take(Place::kInMemory)), entry.take(),
                    entry.take(tuning::kMaxExtentBytes)};
    extent.raw_size = entry.take(tuning::kMaxExtentBytes);
    extent.checksum = entry.take();
    extent.padding = entry.take(kPageBytes);
    block_.volume.bytes += extent.raw_size;
  }
  key_size_ = static_cast<u32>(entry.take(kMaxKeyBytes));
  key_head_.resize(entry.take(key_head_.size()));
  const Bytes fresh = entry.take_bytes(entry.left());
  key_head_.insert(key_head_.end(), fresh.begin(), fresh.end());
  NumberReader::require(key_head_.size() == std::min(key_size_, kKeyHeadBytes));
  key_rest_offset_ = next_offset_;
  const u64 rest = key_size_ - key_head_.size();
  next_offset_ += rest + ceil_div(rest, kKeyFrameBytes) * FrameLog::kFrameOverhead;
}

int IndexCursor::compare(const IndexCursor& other, bool descending) const {
  int order = compare_common_part(key_head_, other.key_head_);
  u64 offset = key_rest_offset_;
  u64 other_offset = other.key_rest_offset_;
  const u32 shorter = std::min(key_size_, other.key_size_);
  for (u32 depth = kKeyHeadBytes; order == 0 && depth < shorter; depth += kKeyFrameBytes) {
    order = compare_common_part(log_->read(offset), other.log_->read(other_offset));
  }
  return order != 0 ? order : compare_sizes(key_size_, other.key_size_, descending);
}

}  // namespace gpusort
