#include "codec/bzip2/bzip2_header.hpp"

#include <bit>
#include <cstring>

#include "codec/bzip2/bzip2.hpp"
#include "codec/framing.hpp"

namespace gpusort {
namespace {

constexpr u64 kStreamHeaderBytes = 4;
constexpr std::string_view kBlockMagic = "1AY&SY";
constexpr std::string_view kEndMagic = kBzip2End.substr(kStreamHeaderBytes, 6);
/// A block's magic number and CRC-32 are followed by a flag, and by its origin in 24 bits.
constexpr u64 kOriginOffset = kStreamHeaderBytes + kBlockMagic.size() + 4;
constexpr u32 kPromise = 0b10'11'10'11;

/// Reads bits, the highest of each byte first. After the end it reads zeros.
class BitReader {
 public:
  BitReader(Bytes bytes, u64 position) : bytes_(bytes), position_(position) {}

  u32 take(unsigned count) {
    u32 value = 0;
    for (; count > 0; --count, ++position_) {
      const u32 byte = position_ / 8 < bytes_.size() ? bytes_[position_ / 8] : 0;
      value = value << 1 | (byte >> (7 - position_ % 8) & 1);
    }
    return value;
  }
  void skip(u64 count) { position_ += count; }
  [[nodiscard]] u64 position() const { return position_; }

 private:
  Bytes bytes_;
  u64 position_;
};

/// The position, in bits, of the first step in the first Huffman table.
u64 first_step(Bytes head) {
  BitReader bits(head, 8 * kOriginOffset + 1 + 24);
  bits.skip(16 * std::popcount(bits.take(16)));  // A map of the byte values in use.
  bits.skip(3);                                  // The count of tables.
  // Each selector is a run of ones and a zero.
  for (u32 selectors = bits.take(15); selectors > 0;) selectors -= 1 - bits.take(1);
  bits.skip(5);  // The length to start from.
  return bits.position();
}

/// Returns 0 unless `head` starts with a stream's header.
int level_of(Bytes head) {
  if (head.size() < kStreamHeaderBytes || !starts_like(head, kBzip2Magic)) return 0;
  const int level = head[kBzip2Magic.size()] - '0';
  return level >= 1 && level <= 9 ? level : 0;
}

}  // namespace

bool has_bzip2_magic(Bytes head) {
  if (level_of(head) == 0) return false;
  const Bytes rest = head.subspan(kStreamHeaderBytes);
  if (!starts_like(rest, kBlockMagic)) return starts_like(rest, kEndMagic);
  if (head.size() <= kOriginOffset) return head.back() != '\n';
  // The origin is a position in the block, so its highest bits make a control character.
  return (head[kOriginOffset] & 0x7FU) <= bzip2_block_bytes(9) >> 17;
}

bool is_empty_bzip2(Bytes head) {
  return level_of(head) != 0 && as_text(head).substr(kStreamHeaderBytes).starts_with(kEndMagic);
}

u64 bzip2_window(Bytes head) { return 4 * bzip2_block_bytes(level_of(head)); }

bool has_bzip2_promise(Bytes head) { return BitReader(head, first_step(head)).take(8) == kPromise; }

void insert_bzip2_promise(MutableBytes stream) {
  const u64 position = first_step(stream.subspan(1));
  const u64 at = position / 8;
  std::memmove(stream.data(), &stream[1], at);
  // The promise goes between the high and the low bits of one byte, which makes two.
  const u64 low_bits = 8 - position % 8;
  const u32 high = stream[at + 1] >> low_bits;
  const u32 low = stream[at + 1] & ((1U << low_bits) - 1);
  const u32 both = (high << 8 | kPromise) << low_bits | low;
  stream[at] = static_cast<u8>(both >> 8);
  stream[at + 1] = static_cast<u8>(both);
}

}  // namespace gpusort
