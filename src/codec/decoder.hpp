#pragma once

#include <atomic>
#include <functional>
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
  /// Called with what the decoder needs, if a frame's window takes it past `bytes`. It returns once
  /// the decoder may have that. Else it throws an Error whose text is the remedy.
  std::function<void(u64 needed)> exceed{};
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
