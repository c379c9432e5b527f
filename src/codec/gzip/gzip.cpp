#include "codec/gzip/gzip.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <new>
#include <vector>

#include "base/errors.hpp"

namespace gpusort {
namespace {

class BgzfWriter final : public FrameWriter {
 public:
  explicit BgzfWriter(int level)
      : deflate_(libdeflate_alloc_compressor(level), libdeflate_free_compressor) {
    if (!deflate_) throw std::bad_alloc();
  }

  Bytes compress(Bytes data) override {
    constexpr u64 kTrailerBytes = 8;
    const u64 body = libdeflate_deflate_compress(
        deflate_.get(), data.data(), data.size(), scratch_.data() + kBgzfHeaderBytes,
        scratch_.size() - kBgzfHeaderBytes - kTrailerBytes);
    expect(body > 0, "a BGZF member has room for its data");
    const MutableBytes member =
        MutableBytes(scratch_).first(kBgzfHeaderBytes + body + kTrailerBytes);
    std::ranges::copy(as_bytes(kBgzfHeader), member.begin());
    put_little_endian(member.first(kBgzfHeaderBytes).last(2), member.size() - 1);
    put_little_endian(member.last(kTrailerBytes),
                      u64{data.size()} << 32 | libdeflate_crc32(0, data.data(), data.size()));
    return member;
  }

 private:
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflate_;
  std::vector<u8> scratch_ = std::vector<u8>(kMaxBgzfBytes);
};

}  // namespace

constexpr Codec kGzipCodec{
    .id = Compression::kGzip,
    .name = "gzip",
    .suffix = ".gz",
    .other_suffix = ".bgz",
    .has_magic = [](Bytes head) { return as_text(head).starts_with(kGzipMagic); },
    .first_window = [](Bytes /*head*/) -> u64 { return 0; },  // Every decoder has room for 32 KiB.
    .make_reader = [](const ClaimWindow&) { return make_gzip_reader(); },
    .usual_level = 6,
    .highest_level = 12,
    .max_frame_bytes = kMaxBgzfDataBytes,
    .writer_bytes = [](int level, u64 /*frame_bytes*/) { return level < 10 ? kMiB : 10 * kMiB; },
    .make_writer = [](int level) -> std::unique_ptr<FrameWriter> {
      return std::make_unique<BgzfWriter>(level);
    },
    .end_marker = kBgzfEnd,
    .chunking = &kBgzfChunking,
};

}  // namespace gpusort
