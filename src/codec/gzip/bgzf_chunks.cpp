#include <libdeflate.h>

#include "codec/chunking.hpp"
#include "codec/gzip/gzip.hpp"

namespace gpusort {
namespace {

/// The GPU's result is a bare deflate stream.
ChunkFrame frame_bgzf_chunk(const CompressedChunk& chunk) {
  constexpr u32 kStoredHeaderBytes = 5;
  ChunkFrame frame{.back_size = sizeof frame.back, .body_size = chunk.compressed_size};
  if (chunk.compressed_size > chunk.size) frame.keep_raw(chunk);
  const u32 rest = (frame.is_raw ? kStoredHeaderBytes : 0) + frame.body_size + frame.back_size;
  frame.add_front(kBgzfHeader);
  frame.add_front(kBgzfHeaderBytes + rest - 1, 2);
  if (frame.is_raw) {
    constexpr u32 kLastStoredBlock = 1;
    frame.add_front(kLastStoredBlock, 1);
    frame.add_front(chunk.size, 2);
    frame.add_front(~chunk.size, 2);
  }
  put_little_endian(frame.back, u64{chunk.size} << 32 | chunk.checksum);
  return frame;
}

}  // namespace

constexpr Chunking kBgzfChunking{
    .algorithm = Chunking::Algorithm::kDeflate,
    .chunk_bytes = kMaxBgzfDataBytes,
    .checksum = [](Bytes chunk) { return libdeflate_crc32(0, chunk.data(), chunk.size()); },
    .frame = frame_bgzf_chunk,
};

}  // namespace gpusort
