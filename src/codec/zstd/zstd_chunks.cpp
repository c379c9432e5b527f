#include <xxhash.h>

#include <algorithm>

#include "base/errors.hpp"
#include "codec/chunking.hpp"
#include "codec/zstd/zstd.hpp"
#include "codec/zstd/zstd_header.hpp"

namespace gpusort {
namespace {

/// The GPU's result is a frame, perhaps without a checksum. Its blocks get a header of our own.
ChunkFrame frame_zstd_chunk(const CompressedChunk& chunk) {
  // A content size of 4 bytes and a checksum follow, and the window is 128 KiB.
  constexpr std::string_view kDescriptors = "\x84\x38";
  constexpr u32 kChecksumBytes = 4;
  const ZstdHeader theirs = read_zstd_header(chunk.head).value_or(ZstdHeader{.is_skippable = true});
  expect(!theirs.is_skippable, "the GPU makes a zstd frame of each chunk");

  ChunkFrame frame{.back_size = kChecksumBytes, .body_offset = static_cast<u32>(theirs.size)};
  frame.body_size =
      chunk.compressed_size - frame.body_offset - (theirs.has_checksum ? kChecksumBytes : 0);
  frame.add_front(kZstdMagic);
  frame.add_front(kDescriptors);
  frame.add_front(chunk.size, 4);
  frame.add_front(kZstdPromise);
  if (frame.body_size > chunk.size) {
    constexpr u32 kLastRawBlock = 1;
    frame.add_front(chunk.size << 3 | kLastRawBlock, 3);
    frame.keep_raw(chunk);
  }
  put_little_endian(MutableBytes(frame.back).first(kChecksumBytes), chunk.checksum);
  return frame;
}

}  // namespace

constexpr Chunking kZstdChunking{
    .algorithm = Chunking::Algorithm::kZstd,
    .chunk_bytes = 64 * kKiB,
    .checksum = [](Bytes chunk) { return static_cast<u32>(XXH64(chunk.data(), chunk.size(), 0)); },
    .frame = frame_zstd_chunk,
};

}  // namespace gpusort
