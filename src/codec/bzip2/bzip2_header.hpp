// The start of a bzip2 stream: "BZh", the level as a digit, and the header of the first block.
#pragma once

#include <string_view>

#include "base/types.hpp"

namespace gpusort {

inline constexpr std::string_view kBzip2Magic = "BZh";
/// Enough of a stream for every function below.
inline constexpr u64 kMaxBzip2HeaderBytes = 16 * kKiB;

[[nodiscard]] constexpr u64 bzip2_block_bytes(int level) { return level * u64{100'000}; }

/// See Codec::has_magic. The magic numbers are printable, so it looks further to rule out text.
[[nodiscard]] bool has_bzip2_magic(Bytes head);
/// Whether the stream that starts `head` has no block.
[[nodiscard]] bool is_empty_bzip2(Bytes head);
/// The memory for decoding a block of the stream that starts `head`, or 0 if it has no level.
[[nodiscard]] u64 bzip2_window(Bytes head);

// The promise of an end marker. bzip2 has no field to spare for it. But a Huffman table gives each
// code's length in steps up or down from the one before, and our first table starts with the steps
// up, down, up, down. They take eight bits, and change nothing for any decoder.

[[nodiscard]] bool has_bzip2_promise(Bytes head);
/// `stream` is a spare byte followed by a stream with data. It becomes the stream with the promise.
void insert_bzip2_promise(MutableBytes stream);

}  // namespace gpusort
