#include "codec/zstd/zstd.hpp"

#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

#include "codec/block_codec.hpp"
#include "codec/zstd/zstd_header.hpp"

namespace gpusort {
namespace {

constexpr int kUsualZstdLevel = 3;

class ZstdWriter final : public FrameWriter {
 public:
  explicit ZstdWriter(int level) : level_(level) {}

  Bytes compress(Bytes data) override {
    constexpr u64 kGap = kZstdPromise.size();
    scratch_.resize(std::max(scratch_.size(), kGap + ZSTD_compressBound(data.size())));
    const MutableBytes frame = MutableBytes(scratch_).subspan(kGap);
    const std::optional<u64> size =
        codec_.compress(data, frame, {.level = level_, .checksum = true});
    const std::optional<ZstdHeader> header = read_zstd_header(frame);
    // `frame` is large enough, so zstd can fail only for lack of memory.
    if (!size || !header) throw std::bad_alloc();
    std::memmove(scratch_.data(), frame.data(), header->size);
    std::ranges::copy(as_bytes(kZstdPromise), scratch_.data() + header->size);
    return Bytes(scratch_).first(kGap + *size);
  }

 private:
  const int level_;
  BlockCodec codec_;
  std::vector<u8> scratch_;
};

u64 zstd_writer_bytes(int level, u64 frame_bytes) {
  const u64 tables = level <= kUsualZstdLevel ? std::min(16 * frame_bytes, kMiB) : 16 * frame_bytes;
  return frame_bytes + tables + 512 * kKiB;
}

}  // namespace

constexpr Codec kZstdCodec{
    .id = Compression::kZstd,
    .name = "zstd",
    .suffix = ".zst",
    .has_magic = has_zstd_magic,
    .first_window = first_zstd_window,
    .make_reader = make_zstd_reader,
    .usual_level = kUsualZstdLevel,
    .highest_level = 19,
    .max_frame_bytes = kUnlimited,
    .writer_bytes = zstd_writer_bytes,
    .make_writer = [](int level) -> std::unique_ptr<FrameWriter> {
      return std::make_unique<ZstdWriter>(level);
    },
    .end_marker = kZstdEnd,
    .chunking = &kZstdChunking,
};

}  // namespace gpusort
