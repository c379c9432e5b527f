// bzip2. An output is independent streams.
#pragma once

#include <string_view>

#include "codec/codec.hpp"

namespace gpusort {

extern const Codec kBzip2Codec;

/// bzip2 cannot detect truncation between two streams. So our output ends with an end marker, this
/// empty stream. Each stream with data has a promise, which tells our reader to expect the marker.
/// See bzip2_header.hpp.
inline constexpr std::string_view kBzip2End{"BZh9\x17\x72\x45\x38\x50\x90\0\0\0\0", 14};

[[nodiscard]] std::unique_ptr<FrameReader> make_bzip2_reader(const ClaimWindow& claim_window);

}  // namespace gpusort
