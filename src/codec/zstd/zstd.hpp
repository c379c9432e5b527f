// zstd. An output is independent frames with checksums.
#pragma once

#include <string_view>

#include "codec/codec.hpp"

namespace gpusort {

extern const Codec kZstdCodec;

inline constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

/// zstd cannot tell a file that was cut between two frames from a whole one. So our output ends
/// with a skippable frame, and each frame before promises that by starting with an empty block.
inline constexpr std::string_view kZstdPromise{"\0\0\0", 3};
inline constexpr std::string_view kZstdEnd{"\x5B\x2A\x4D\x18\x08\0\0\0gpusort.", 16};

[[nodiscard]] std::unique_ptr<FrameReader> make_zstd_reader(u64 max_window);

}  // namespace gpusort
