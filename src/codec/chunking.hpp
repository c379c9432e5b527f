// How a GPU writes a compressed format: it compresses many small *chunks* at once, and the host
// says how each becomes a frame.
#pragma once

#include <string_view>

#include "base/intrinsics.hpp"

namespace gpusort {

/// A chunk that a GPU has compressed.
struct CompressedChunk {
  u32 size = 0;  ///< Before compression.
  u32 checksum = 0;
  u32 compressed_size = 0;
  u8 head[20] = {};  ///< The first compressed bytes.
};

/// A chunk's frame: `front`, then some bytes that lie in the GPU's memory, then `back`.
struct ChunkFrame {
  u8 front[24] = {};
  u8 back[8] = {};
  u32 front_size = 0;
  u32 back_size = 0;
  u32 body_offset = 0;
  u32 body_size = 0;
  bool is_raw = false;  ///< Whether the body is of the chunk itself, not of its compressed bytes.

  [[nodiscard]] GPUSORT_HD u32 size() const { return front_size + body_size + back_size; }

  void add_front(std::string_view bytes) {
    for (const char byte : bytes) front[front_size++] = static_cast<u8>(byte);
  }
  /// Adds a little-endian number of `bytes`.
  void add_front(u64 value, u32 bytes) {
    put_little_endian({front + front_size, bytes}, value);
    front_size += bytes;
  }
  /// For a chunk that compression has made larger.
  void keep_raw(const CompressedChunk& chunk) {
    is_raw = true;
    body_offset = 0;
    body_size = chunk.size;
  }
};

struct Chunking {
  enum class Algorithm { kZstd, kDeflate };

  /// No frame is larger than its chunk by more than this.
  static constexpr u32 kMaxGrowth = 32;

  Algorithm algorithm;
  u32 chunk_bytes;  ///< The most in a chunk. It is a multiple of 256.
  /// The format's checksum of a chunk. The host computes it, so it also covers the trip to the GPU.
  u32 (*checksum)(Bytes chunk);
  ChunkFrame (*frame)(const CompressedChunk& chunk);
};

extern const Chunking kZstdChunking;
extern const Chunking kBgzfChunking;

}  // namespace gpusort
