// xz. An output is independent streams of one block each, with CRC-64 checksums.
#pragma once

#include <string_view>

#include "codec/codec.hpp"

namespace gpusort {

extern const Codec kXzCodec;

inline constexpr std::string_view kXzMagic{"\xFD\x37zXZ\0", 6};

/// xz cannot detect truncation between two streams. So our output ends with an end marker, the
/// empty stream kXzEnd. Each block's header is padded to kXzPromiseBytes, far more than other
/// writers use, which tells our reader to expect that marker.
inline constexpr u64 kXzPromiseBytes = 68;
inline constexpr std::string_view kXzEnd{
    "\xFD\x37zXZ\0\0\x04\xE6\xD6\xB4\x46\0\0\0\0\x1C\xDF\x44\x21\x1F\xB6\xF3\x7D\x01\0\0\0\0\x04YZ",
    32};

[[nodiscard]] std::unique_ptr<FrameReader> make_xz_reader(const ClaimWindow& claim_window);

}  // namespace gpusort
