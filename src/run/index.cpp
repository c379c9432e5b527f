#include "run/index.hpp"

#include <algorithm>
#include <cstring>

#include "keys/key_view.hpp"
#include "plan/footprint.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// The rest of a long key is cut into packets of this size.
constexpr u32 kKeyPacketBytes = 16 * kKiB;
/// Added to the padding of an extent in the ANS format.
constexpr u64 kAnsFlag = 2 * kPageBytes;

/// Compares two parts of keys up to the end of the shorter. Both start at the depth `start`.
IndexKey::Match match_parts(Bytes a, Bytes b, u32 start) {
  const auto size = static_cast<u32>(std::min(a.size(), b.size()));
  u32 same = equal_vectors(a.data(), b.data(), size);
  while (same < size && a[same] == b[same]) ++same;
  return {same < size ? compare_values(a[same], b[same]) : 0, start + same};
}

}  // namespace

IndexKey::Match IndexKey::match(const IndexKey& other, bool descending, u32 depth) const {
  const u32 shorter = std::min(size, other.size);
  Match found = depth < kKeyHeadBytes ? match_parts(head, other.head, 0) : Match{0, depth};
  while (found.order == 0 && found.shared < shorter) {
    const u32 packet = (found.shared - kKeyHeadBytes) / kKeyPacketBytes;
    const auto read = [&](const IndexKey& key) {
      u64 offset = key.rest_offset + packet * (kKeyPacketBytes + PacketLog::kPacketOverhead);
      return key.log->read(offset);
    };
    const u32 start = kKeyHeadBytes + packet * kKeyPacketBytes;
    found = match_parts(read(*this), read(other), start);
    NumberReader::require(found.order != 0 ||
                          found.shared == std::min(shorter, start + kKeyPacketBytes));
  }
  if (found.order == 0) found.order = compare_sizes(size, other.size, descending);
  return found;
}

void IndexKey::take(NumberReader& entry) {
  size = static_cast<u32>(entry.take(kMaxKeyBytes));
  shared = static_cast<u32>(entry.take(head.size() < kKeyHeadBytes ? head.size() : size));
  head.resize(std::min(shared, kKeyHeadBytes));
  const Bytes fresh = entry.take_bytes(entry.left());
  head.insert(head.end(), fresh.begin(), fresh.end());
  NumberReader::require(head.size() == std::min(size, kKeyHeadBytes));
}

void put_key(std::vector<u8>& entry, u32 size, Bytes head, std::vector<u8>& previous_head,
             u32 shared) {
  const auto fresh = std::ranges::mismatch(head, previous_head).in1;
  put_numbers(entry, {size, std::max<u64>(fresh - head.begin(), shared)});
  entry.insert(entry.end(), fresh, head.end());
  previous_head.assign(head.begin(), head.end());
}

void IndexWriter::add(const Block& block, u32 key_size, Bytes key_head, const ReadKey& read_key,
                      u32 shared) {
  std::vector<u8> entry;
  put_numbers(entry, {block.volume.records, block.volume.key_bytes, block.extents.size()});
  for (const auto& [place, raw_size, sum, padding, packing] : block.extents) {
    put_numbers(entry, {place.file, place.offset, place.size, raw_size, sum,
                        padding + (packing == Packing::kAns ? kAnsFlag : 0)});
  }
  put_key(entry, key_size, key_head, previous_head_, shared);
  log_.append(entry);

  constexpr u32 kReadBytes = 16 * kKeyPacketBytes;  // Each read waits for the backend.
  for (u32 depth = kKeyHeadBytes; depth < key_size; depth += kReadBytes) {
    entry.resize(std::min(kReadBytes, key_size - depth));
    read_key(depth, entry);
    for (u64 at = 0; at < entry.size(); at += kKeyPacketBytes) {
      log_.append(Bytes(entry).subspan(at, std::min<u64>(kKeyPacketBytes, entry.size() - at)));
    }
  }

  ++run_.blocks;
  run_.total += block.volume;
  run_.largest_block = run_.largest_block.max(block.volume);
}

IndexCursor::IndexCursor(const PacketSource& log, const Run& run)
    : file_(run.excerpt ? run.excerpt->file : 0),
      blocks_left_(run.blocks),
      next_offset_(run.index_offset),
      // Keys are prefix-compressed. An excerpt's first key can take its shared prefix from its own
      // head, so that head stands in for the previous key.
      key_(run.excerpt ? IndexKey{.log = run.excerpt->index, .head = run.excerpt->first_head}
                       : IndexKey{.log = &log}) {
  if (!at_end()) read_entry();
}

void IndexCursor::advance() {
  --blocks_left_;
  if (!at_end()) read_entry();
}

void IndexCursor::read_entry() {
  offset_ = next_offset_;
  const std::vector<u8> packet = key_.log->read(next_offset_);
  NumberReader entry(packet);
  block_.volume = {.records = entry.take(kMaxBatchRecords), .key_bytes = entry.take()};
  block_.extents.resize(entry.take(entry.left()));
  for (Extent& extent : block_.extents) {
    extent.place = {file_ + static_cast<u32>(entry.take(Place::kInMemory)), entry.take(),
                    entry.take(tuning::kMaxExtentBytes)};
    extent.raw_size = entry.take(tuning::kMaxExtentBytes);
    extent.checksum = entry.take();
    const u64 padding = entry.take(kAnsFlag + kPageBytes);
    extent.padding = padding % kAnsFlag;
    extent.packing = extent.raw_size == extent.place.size ? Packing::kRaw
                     : padding >= kAnsFlag                ? Packing::kAns
                                                          : Packing::kZstd;
    block_.volume.bytes += extent.raw_size;
  }
  key_.take(entry);
  key_.rest_offset = next_offset_;
  const u64 rest = key_.size - key_.head.size();
  next_offset_ += rest + ceil_div(rest, kKeyPacketBytes) * PacketLog::kPacketOverhead;
}

void measure_edge(const PacketSource& log, Run& run) {
  Volume edge;
  for (IndexCursor cursor(log, run); !cursor.at_end(); cursor.advance()) {
    if (cursor.block().volume.records > 1) edge = edge.max(cursor.block().volume);
  }
  run.edge = edge;
}

}  // namespace gpusort
