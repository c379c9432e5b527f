// gzip. An output is BGZF: members of at most 64 KiB that state their size.
#pragma once

#include <string_view>

#include "codec/codec.hpp"

namespace gpusort {

extern const Codec kGzipCodec;

inline constexpr std::string_view kGzipMagic = "\x1F\x8B\x08";

/// The empty member that ends a BGZF file.
inline constexpr std::string_view kBgzfEnd{
    "\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0\x1B\0\x03\0\0\0\0\0\0\0\0\0", 28};
/// The first bytes of every BGZF member. The member's size less one follows in two bytes.
inline constexpr std::string_view kBgzfHeader = kBgzfEnd.substr(0, 16);
inline constexpr u64 kBgzfHeaderBytes = kBgzfHeader.size() + 2;
inline constexpr u64 kMaxBgzfBytes = 64 * kKiB;
/// This much data fits in a member even if it is incompressible.
inline constexpr u64 kMaxBgzfDataBytes = 0xFF00;

[[nodiscard]] std::unique_ptr<FrameReader> make_gzip_reader();

}  // namespace gpusort
