// Writing zstd and gzip.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/object_pool.hpp"
#include "codec/block_codec.hpp"
#include "gpusort/layout.hpp"

struct libdeflate_compressor;

namespace gpusort {

/// Compresses the pieces of one output on their own: into zstd frames with checksums, or into BGZF
/// members. Thread-safe, with as many threads at work at once as it has workers.
class Compressor {
 public:
  /// A `level` of 0 is the format's usual one. Throws if the format has no such level.
  static void check_level(Compression format, int level);
  /// The memory that a worker takes for zstd frames of `frame_bytes`.
  [[nodiscard]] static u64 worker_bytes(Compression format, int level, u64 frame_bytes);

  Compressor(Compression format, int level, u64 frame_bytes, unsigned workers);

  [[nodiscard]] std::vector<u8> compress(Bytes piece);

  /// What follows the last piece, so that a reader can tell if the output was cut between two.
  [[nodiscard]] std::string end_marker() const;

 private:
  struct FreeDeflate {
    void operator()(libdeflate_compressor* state) const;
  };
  struct Worker {
    BlockCodec zstd;
    std::unique_ptr<libdeflate_compressor, FreeDeflate> deflate;
    std::vector<u8> scratch;
  };

  [[nodiscard]] Bytes make_frame(Worker& worker, Bytes part) const;
  [[nodiscard]] Bytes make_member(Worker& worker, Bytes part) const;

  const bool is_zstd_;
  const int level_;
  const u64 part_bytes_;
  ObjectPool<Worker> workers_;
};

}  // namespace gpusort
