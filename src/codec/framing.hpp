// What several compressed formats have in common around their frames.
#pragma once

#include <string_view>

#include "base/byte_stream.hpp"

namespace gpusort {

/// Whether `head` starts with `magic`, or ends within it.
[[nodiscard]] bool starts_like(Bytes head, std::string_view magic);

/// Takes the next `count` bytes, which last until the next peek. Throws BadFrame if there are
/// fewer.
Bytes take_exactly(Lookahead& in, u64 count);

/// Skips zero bytes, and returns their count.
u64 skip_zeros(Lookahead& in);
/// Skips the zeros with which tapes and some archivers fill a file's last block. Throws BadFrame if
/// anything follows them.
void skip_final_zeros(Lookahead& in);

// zstd and LZ4 share skippable frames: a magic number, a size, and bytes that readers pass over.

inline constexpr u64 kSkippableHeaderBytes = 8;
/// The skippable frame that ends our outputs.
inline constexpr std::string_view kSkippableEnd{"\x5B\x2A\x4D\x18\x08\0\0\0gpusort.", 16};

[[nodiscard]] bool has_skippable_magic(Bytes head);
/// The size of the skippable frame that starts `head`, or 0 if `head` lacks the header of one.
[[nodiscard]] u64 skippable_size(Bytes head);
/// What is left of `head` after the skippable frames at its start.
[[nodiscard]] Bytes after_skippable_frames(Bytes head);

}  // namespace gpusort
