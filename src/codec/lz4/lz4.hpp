// LZ4's frame format. An output is independent frames with checksums.
#pragma once

#include <string_view>

#include "codec/codec.hpp"

namespace gpusort {

extern const Codec kLz4Codec;

inline constexpr std::string_view kLz4Magic = "\x04\x22\x4D\x18";
/// The legacy format has no checksum and no end. It is recognised only to be refused by name.
inline constexpr std::string_view kLz4LegacyMagic = "\x02\x21\x4C\x18";

/// LZ4 cannot detect truncation between two frames. So our output ends with an end marker,
/// kSkippableEnd. Each data frame starts with a block that decodes to nothing, kLz4Promise, which
/// tells our reader to expect that marker.
inline constexpr std::string_view kLz4Promise{"\1\0\0\0\0", 5};

[[nodiscard]] std::unique_ptr<FrameReader> make_lz4_reader(const ClaimWindow& claim_window);

}  // namespace gpusort
