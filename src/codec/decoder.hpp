#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "base/byte_stream.hpp"
#include "base/thread_pool.hpp"
#include "codec/codec.hpp"

namespace gpusort {

/// The memory that a decoder needs in addition to its decompression window.
inline constexpr u64 kDecoderBytes = 512 * kKiB;

/// Threads that decode independent frames, in addition to the readers' own. The decoders that are
/// open share them evenly.
struct DecoderThreads {
  explicit DecoderThreads(unsigned count) : pool(count) {}

  ThreadPool pool;
  std::atomic<unsigned> decoders = 0;
};

struct DecoderBudget {
  u64 bytes = 0;
  /// A decoder may take this much, if that is more, for a window that its input did not start with.
  u64 most_bytes = 0;
  DecoderThreads* threads = nullptr;  ///< If set, it must outlive the decoder.
};

/// Decodes all frames or members of `stored`. A read throws if they are damaged or cut short, or if
/// a window passes the budget. `name` is for messages, and not yet escaped.
[[nodiscard]] std::unique_ptr<ByteStream> make_decoder(const Codec& codec,
                                                       std::unique_ptr<ByteStream> stored,
                                                       const std::string& name,
                                                       const DecoderBudget& budget);

/// Whether `frames`, which we have written, decode to `bytes` that match their checksums.
[[nodiscard]] bool are_frames_sound(const Codec& codec, Bytes frames, u64 bytes);

}  // namespace gpusort
