#pragma once

#include <memory>
#include <string>

#include "base/byte_stream.hpp"
#include "codec/codec.hpp"

namespace gpusort {

/// The memory that a decoder needs in addition to its decompression window.
inline constexpr u64 kDecoderBytes = 512 * kKiB;

struct DecoderBudget {
  u64 bytes = 0;
  unsigned threads = 0;  ///< Threads in addition to the reader's. They decode independent frames.
};

/// Decodes all frames or members of `stored`. A read throws if they are damaged or cut short, or if
/// a window passes the budget. `name` is for messages, and not yet escaped.
[[nodiscard]] std::unique_ptr<ByteStream> make_decoder(const Codec& codec,
                                                       std::unique_ptr<ByteStream> stored,
                                                       const std::string& name,
                                                       const DecoderBudget& budget);

}  // namespace gpusort
