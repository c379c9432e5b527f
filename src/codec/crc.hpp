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
  /// Has the pieces follow bytes whose CRC is `earlier`. Before the first is added.
  void continue_from(u64 earlier) { crc_ = earlier; }
  /// Once all pieces have been added, of `total_bytes` with those: replaces their first bytes.
  void replace_front(Bytes before, Bytes after, u64 total_bytes);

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
