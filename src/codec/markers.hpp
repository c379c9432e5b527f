// The fixed bytes of the compressed formats.
#pragma once

#include <string_view>

namespace gpusort {

namespace markers {

using namespace std::string_view_literals;

inline constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD"sv;
/// The last three bytes of a skippable frame's magic. The first is from 0x50 to 0x5F.
inline constexpr std::string_view kSkippableMagic = "\x2A\x4D\x18"sv;

/// zstd cannot tell a file that was cut between two frames from a whole one. So our output ends
/// with a skippable frame, and each frame before promises that by starting with an empty block.
inline constexpr std::string_view kZstdPromise = "\0\0\0"sv;
inline constexpr std::string_view kZstdEnd = "\x5B\x2A\x4D\x18\x08\0\0\0gpusort."sv;

inline constexpr std::string_view kGzipMagic = "\x1F\x8B\x08"sv;
/// A BGZF member starts so. Its size less one follows in two bytes.
inline constexpr std::string_view kBgzfHeader = "\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0"sv;
/// The rest of the empty member that ends a BGZF file.
inline constexpr std::string_view kBgzfEnd = "\x1B\0\x03\0\0\0\0\0\0\0\0\0"sv;

}  // namespace markers

}  // namespace gpusort
