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
  /// Continues from the CRC of `earlier` bytes that precede the pieces. Call before the first
  /// `add`.
  void continue_from(u64 earlier) { crc_ = static_cast<u32>(earlier); }
  /// Updates the CRC for a change of the file's first bytes from `before` to `after`. `total_bytes`
  /// is the size of the whole file. Call after the last `add`.
  void replace_front(Bytes before, Bytes after, u64 total_bytes);

  /// Returns the CRC. Call after the last `add`.
  [[nodiscard]] u64 value() const { return crc_; }

 private:
  struct Piece {
    u64 size;
    u32 crc;
  };

  std::mutex mutex_;
  std::map<u64, Piece> early_;  // Pieces that came out of order, by offset.
  u64 end_ = 0;
  u32 crc_ = 0;  // The CRC of the bytes before `end_`.
};

}  // namespace gpusort
