// zstd. An output is independent frames with checksums.
#pragma once

#include <string_view>

#include "codec/codec.hpp"
#include "codec/framing.hpp"

namespace gpusort {

extern const Codec kZstdCodec;

inline constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

/// zstd cannot detect truncation between two frames. So our output ends with an end marker, the
/// skippable frame kZstdEnd. Each data frame starts with an empty block, kZstdPromise, which tells
/// our reader to expect that marker.
inline constexpr std::string_view kZstdPromise{"\0\0\0", 3};
inline constexpr std::string_view kZstdEnd = kSkippableEnd;

[[nodiscard]] std::unique_ptr<FrameReader> make_zstd_reader(const ClaimWindow& claim_window);

}  // namespace gpusort
