// The parser and the encoder for IP addresses in CSV cells.
#pragma once

#include "keys/text_reader.hpp"

namespace gpusort {

struct CellAddress {
  bool is_valid = false;
  bool is_v6 = false;
  u8 bytes[16] = {};
  u32 prefix = 0;  ///< 1 more than the length of a network's prefix, or 0 if there is none.
};

GPUSORT_HD inline bool take_ipv4(TextReader& in, u8* bytes) {
  for (u32 i = 0, value = 0; i < 4; ++i) {
    if ((i > 0 && !in.take('.')) || !in.take_number(1, 3, value) || value > 255) return false;
    bytes[i] = static_cast<u8>(value);
  }
  return true;
}

/// Takes one to four hexadecimal digits.
GPUSORT_HD inline bool take_ipv6_group(TextReader& in, u8* bytes) {
  const u32 begin = in.at;
  u32 value = 0;
  for (; in.at < begin + 4; ++in.at) {
    const u8 byte = to_upper(in.peek());
    if (!is_digit(byte) && (byte < 'A' || byte > 'F')) break;
    value = 16 * value + (is_digit(byte) ? byte - '0' : byte - 'A' + 10);
  }
  bytes[0] = static_cast<u8>(value >> 8);
  bytes[1] = static_cast<u8>(value);
  return in.at > begin;
}

GPUSORT_HD inline bool take_ipv6(TextReader& in, u8* bytes) {
  constexpr u32 kNoGap = 17;
  u32 gap = in.take_word("::") ? 0 : kNoGap;  // Where "::" stands for zeros.
  u32 size = 0;
  while (size < 16 && !(size == gap && (in.at_end() || in.peek() == '/'))) {
    if (TextReader ahead = in; size <= 12 && take_ipv4(ahead, bytes + size)) {
      in = ahead;
      size += 4;
      break;
    }
    if (!take_ipv6_group(in, bytes + size)) return false;
    size += 2;
    if (size == 16 || !in.take(':')) break;
    if (gap == kNoGap && in.take(':')) gap = size;
  }
  if (gap == kNoGap || size == 16) return gap == kNoGap && size == 16;
  for (u32 i = 16; i-- > gap;) bytes[i] = i >= gap + 16 - size ? bytes[i - (16 - size)] : 0;
  return true;
}

/// Reads an address, or a network such as 10.0.0.0/8.
GPUSORT_HD GPUSORT_NOINLINE inline CellAddress read_cell_address(ByteView text) {
  CellAddress address;
  TextReader in{text};
  if (!take_ipv4(in, address.bytes)) {
    in.at = 0;
    address.is_v6 = true;
    if (!take_ipv6(in, address.bytes)) return {};
  }
  if (in.take('/')) {
    if (!in.take_number(1, 3, address.prefix) || address.prefix > (address.is_v6 ? 128 : 32))
      return {};
    ++address.prefix;
  }
  address.is_valid = in.at_end();
  return address;
}

template <class Output>
GPUSORT_HD void encode_cell_address(const CellAddress& address, Output& out) {
  const u32 size = address.is_v6 ? 16 : 4;
  out.put(static_cast<u8>(size));
  for (u32 i = 0; i < size; ++i) out.put(address.bytes[i]);
  out.put(static_cast<u8>(address.prefix));
}

}  // namespace gpusort
