#include "run/summary.hpp"

#include <cmath>

namespace gpusort {

Summary write_summary(PacketLog& log, const Run& run) {
  const auto group_blocks = static_cast<u64>(std::ceil(std::sqrt(run.blocks)));
  Summary summary{.offset = log.end()};
  std::vector<u8> previous_head;
  for (IndexCursor cursor(log, run); !cursor.at_end(); ++summary.entries) {
    const u64 offset = cursor.offset();
    const IndexKey key = cursor.key();
    u64 blocks = 0;
    u64 bytes = 0;
    for (; blocks < group_blocks && !cursor.at_end(); ++blocks, cursor.advance())
      bytes += cursor.block().volume.bytes;

    std::vector<u8> entry;
    put_numbers(entry, {blocks, bytes, offset, key.rest_offset - offset});
    put_key(entry, key.size, key.head, previous_head);
    log.append(entry);
  }
  return summary;
}

SummaryCursor::SummaryCursor(const PacketSource& log, const Summary& summary)
    : entries_left_(summary.entries), next_offset_(summary.offset), key_{.log = &log} {
  if (!at_end()) read_entry();
}

void SummaryCursor::advance() {
  --entries_left_;
  block_ += blocks_;
  bytes_before_ += bytes_;
  if (!at_end()) read_entry();
}

void SummaryCursor::read_entry() {
  const std::vector<u8> packet = key_.log->read(next_offset_);
  NumberReader entry(packet);
  blocks_ = entry.take();
  bytes_ = entry.take();
  index_offset_ = entry.take();
  key_.rest_offset = index_offset_ + entry.take();
  key_.take(entry);
}

}  // namespace gpusort
