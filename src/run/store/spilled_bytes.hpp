#pragma once

#include <vector>

#include "run/store/packet_log.hpp"

namespace gpusort {

/// A queue of bytes that lie in a PacketLog, which other queues may share.
class SpilledBytes {
 public:
  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  /// Adds `bytes` at the end, in packets of at most `packet_bytes`. No other thread may append to
  /// the log meanwhile.
  void append(PacketLog& log, Bytes bytes, u64 packet_bytes);
  /// Puts all of `earlier` in front.
  void prepend(const SpilledBytes& earlier);
  /// Removes the first packet, and returns its payload. There must be one.
  [[nodiscard]] std::vector<u8> pop(const PacketLog& log);

 private:
  /// The packets from `begin` up to `end`, of which those before `next` were read.
  struct Range {
    u64 begin;
    u64 next;
    u64 end;
  };

  std::vector<Range> ranges_;
};

}  // namespace gpusort
