#include "codec/crc.hpp"

#include <libdeflate.h>

namespace gpusort {
namespace {

// A CRC-32 is a polynomial over GF(2), whose highest bit is the coefficient of x^0.
constexpr u32 kOne = u32{1} << 31;
constexpr u32 kGenerator = 0xEDB88320;

/// The product of two polynomials, modulo the generator.
u32 multiply(u32 a, u32 b) {
  u32 product = 0;
  for (; a != 0; a <<= 1) {
    if ((a & kOne) != 0) product ^= b;
    b = b >> 1 ^ ((b & 1) != 0 ? kGenerator : 0);
  }
  return product;
}

/// The CRC of two strings in a row, from the CRC of each. Each byte of the second string multiplies
/// the CRC of the first by x^8.
u32 join_crcs(u32 first, u32 second, u64 second_bytes) {
  for (u32 factor = kOne >> 8; second_bytes != 0; second_bytes >>= 1) {
    if ((second_bytes & 1) != 0) first = multiply(first, factor);
    factor = multiply(factor, factor);
  }
  return first ^ second;
}

}  // namespace

void PiecewiseCrc::add(u64 offset, Bytes piece) {
  if (piece.empty()) return;
  const u32 crc = libdeflate_crc32(0, piece.data(), piece.size());
  const std::lock_guard lock(mutex_);
  early_.emplace(offset, Piece{piece.size(), crc});
  for (auto next = early_.extract(end_); next; next = early_.extract(end_)) {
    crc_ = join_crcs(crc_, next.mapped().crc, next.mapped().size);
    end_ += next.mapped().size;
  }
}

void PiecewiseCrc::replace_front(Bytes before, Bytes after, u64 total_bytes) {
  // A CRC is linear, so the XOR of the two prefixes' CRCs carries over to the whole file's.
  const u32 difference = libdeflate_crc32(0, before.data(), before.size()) ^
                         libdeflate_crc32(0, after.data(), after.size());
  crc_ = join_crcs(difference, crc_, total_bytes - after.size());
}

}  // namespace gpusort
