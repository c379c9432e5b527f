// Reading zstd and gzip.
#pragma once

#include <memory>
#include <string>

#include "base/byte_stream.hpp"
#include "gpusort/layout.hpp"

namespace gpusort {

/// How much of a stream tells whether it is compressed.
inline constexpr u64 kMagicBytes = 4;
/// What a decoder needs beyond its window.
inline constexpr u64 kDecoderBytes = 512 * kKiB;

/// Returns `kZstd`, `kGzip` or `kNone` for a stream that starts with `head`.
[[nodiscard]] Compression compression_of(Bytes head);

struct DecoderBudget {
  u64 bytes = 0;
  unsigned threads = 0;  ///< Beside the reader's. They work where the stream has independent parts.
};

/// Decodes all frames or members of `stored`. A read throws if they are damaged or cut short, or if
/// a window passes the budget. `name` is for messages, and not yet escaped.
[[nodiscard]] std::unique_ptr<ByteStream> make_decoder(Compression compression,
                                                       std::unique_ptr<ByteStream> stored,
                                                       const std::string& name,
                                                       const DecoderBudget& budget);

}  // namespace gpusort
