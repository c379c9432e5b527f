#pragma once

#include <map>
#include <mutex>

#include "base/types.hpp"

namespace gpusort {

/// The CRC-32 of a file whose pieces come in any sizes and any order, which XXH3 would not allow.
/// Thread-safe.
class PiecewiseCrc {
 public:
  void add(u64 offset, Bytes piece);
  /// Once all pieces have been added.
  [[nodiscard]] u64 value() const { return crc_; }

 private:
  struct Piece {
    u64 size;
    u32 crc;
  };

  std::mutex mutex_;
  std::map<u64, Piece> early_;  // By their offsets.
  u64 end_ = 0;
  u64 crc_ = 0;  // Up to there.
};

}  // namespace gpusort
