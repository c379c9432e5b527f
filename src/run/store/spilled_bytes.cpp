#include "run/store/spilled_bytes.hpp"

#include <algorithm>

namespace gpusort {

void SpilledBytes::append(PacketLog& log, Bytes bytes, u64 packet_bytes) {
  if (bytes.empty()) return;
  const u64 begin = log.end();
  for (u64 done = 0; done < bytes.size(); done += packet_bytes)
    log.append(bytes.subspan(done, std::min(packet_bytes, bytes.size() - done)));
  if (empty() || ranges_.back().end != begin) ranges_.push_back({begin, begin, begin});
  ranges_.back().end = log.end();
}

void SpilledBytes::prepend(const SpilledBytes& earlier) {
  ranges_.insert(ranges_.begin(), earlier.ranges_.begin(), earlier.ranges_.end());
}

std::vector<u8> SpilledBytes::pop(const PacketLog& log) {
  Range& range = ranges_.front();
  std::vector<u8> payload = log.read(range.next);
  if (range.next == range.end) {
    log.discard(range.begin, range.end);
    ranges_.erase(ranges_.begin());
  }
  return payload;
}

}  // namespace gpusort
