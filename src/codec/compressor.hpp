#pragma once

#include <memory>
#include <vector>

#include "base/object_pool.hpp"
#include "codec/codec.hpp"

namespace gpusort {

/// How an output is compressed.
struct Compressing {
  /// A `chosen_level` of 0 is the codec's usual one. Throws if it has no such level.
  Compressing(const Codec& chosen_codec, int chosen_level);

  const Codec* codec;
  int level;
  /// Set if a GPU may do it. A GPU has no levels, so choosing one keeps the work on the host.
  const Chunking* chunking;
};

/// Compresses the pieces of one output, each into whole frames. Thread-safe. At most `workers`
/// threads compress at once.
class Compressor {
 public:
  Compressor(const Compressing& how, u64 frame_bytes, unsigned workers);

  [[nodiscard]] std::vector<u8> compress(Bytes piece);
  [[nodiscard]] const Codec& codec() const { return *how_.codec; }
  /// See Codec.
  [[nodiscard]] std::string_view end_marker() const { return how_.codec->end_marker; }

 private:
  const Compressing how_;
  const u64 frame_bytes_;
  ObjectPool<std::unique_ptr<FrameWriter>> writers_;  // Each is made when it is first needed.
};

}  // namespace gpusort
