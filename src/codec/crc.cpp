#include "codec/crc.hpp"

#include <libdeflate.h>
#include <zlib.h>

namespace gpusort {

void PiecewiseCrc::add(u64 offset, Bytes piece) {
  if (piece.empty()) return;
  const u32 crc = libdeflate_crc32(0, piece.data(), piece.size());
  const std::lock_guard lock(mutex_);
  early_.emplace(offset, Piece{piece.size(), crc});
  for (auto next = early_.extract(end_); next; next = early_.extract(end_)) {
    crc_ = crc32_combine(crc_, next.mapped().crc, static_cast<z_off_t>(next.mapped().size));
    end_ += next.mapped().size;
  }
}

void PiecewiseCrc::replace_front(Bytes before, Bytes after, u64 total_bytes) {
  // A CRC is linear, so the XOR of the two prefixes' CRCs carries over to the whole file's.
  const u32 difference = libdeflate_crc32(0, before.data(), before.size()) ^
                         libdeflate_crc32(0, after.data(), after.size());
  crc_ = crc32_combine(difference, crc_, static_cast<z_off_t>(total_bytes - after.size()));
}

}  // namespace gpusort
