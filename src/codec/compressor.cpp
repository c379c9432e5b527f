#include "codec/compressor.hpp"

#include <algorithm>
#include <string>

#include "base/errors.hpp"

namespace gpusort {

Compressing::Compressing(const Codec& chosen_codec, int chosen_level)
    : codec(&chosen_codec),
      level(chosen_level != 0 ? chosen_level : codec->usual_level),
      chunking(chosen_level == 0 ? codec->chunking : nullptr) {
  if (level > 0 && level <= codec->highest_level) return;
  throw_invalid_argument("a compression level of " + std::to_string(level) + " is not from 1 to " +
                         std::to_string(codec->highest_level));
}

Compressor::Compressor(const Compressing& how, u64 frame_bytes, unsigned workers)
    : how_(how),
      frame_bytes_(std::min(frame_bytes, how.codec->max_frame_bytes)),
      writers_(std::vector<std::unique_ptr<FrameWriter>>(workers)) {}

std::vector<u8> Compressor::compress(Bytes piece) {
  const auto writer = writers_.take();
  if (!*writer) *writer = how_.codec->make_writer(how_.level);
  std::vector<u8> result;
  do {
    const Bytes data = piece.first(std::min<u64>(piece.size(), frame_bytes_));
    const Bytes frame = (*writer)->compress(data);
    // Estimate the total size from the first frame.
    if (result.empty())
      result.reserve((frame.size() + frame.size() / 16) * ceil_div(piece.size(), frame_bytes_));
    result.insert(result.end(), frame.begin(), frame.end());
    piece = piece.subspan(data.size());
  } while (!piece.empty());
  return result;
}

}  // namespace gpusort
