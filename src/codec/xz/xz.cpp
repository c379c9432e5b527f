#include "codec/xz/xz.hpp"

#include <lzma.h>

#include <algorithm>
#include <array>
#include <new>
#include <vector>

#include "base/errors.hpp"
#include "codec/framing.hpp"
#include "codec/xz/xz_header.hpp"

namespace gpusort {
namespace {

constexpr u64 kMaxXzFrameBytes = 2 * kMiB;
constexpr lzma_stream_flags kStreamFlags{.check = LZMA_CHECK_CRC64};

void require_ok(lzma_ret result) {
  if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
  expect(result == LZMA_OK, "liblzma accepts our settings and buffers");
}

/// The LZMA2 filter of a level, with no larger a dictionary than `data_bytes` can use.
class Filters {
 public:
  Filters(int level, u64 data_bytes) {
    lzma_lzma_preset(&options_, level);
    options_.dict_size =
        static_cast<u32>(std::clamp<u64>(data_bytes, LZMA_DICT_SIZE_MIN, options_.dict_size));
  }
  Filters(const Filters&) = delete;
  Filters& operator=(const Filters&) = delete;

  [[nodiscard]] lzma_filter* get() { return chain_.data(); }

 private:
  lzma_options_lzma options_{};
  std::array<lzma_filter, 2> chain_{{{LZMA_FILTER_LZMA2, &options_}, {LZMA_VLI_UNKNOWN, nullptr}}};
};

class XzWriter final : public FrameWriter {
 public:
  explicit XzWriter(int level) : level_(level), stated_filters_(level, kMaxXzFrameBytes) {}

  Bytes compress(Bytes data) override {
    if (data.empty()) return as_bytes(kXzEnd);
    constexpr u64 kGap = LZMA_STREAM_HEADER_SIZE + kXzPromiseBytes;
    scratch_.resize(std::max(scratch_.size(), kGap + lzma_stream_buffer_bound(data.size())));
    Filters filters(level_, data.size());
    lzma_block block{.check = kStreamFlags.check, .filters = filters.get()};
    std::size_t end = kGap;
    require_ok(lzma_block_buffer_encode(&block, nullptr, data.data(), data.size(), scratch_.data(),
                                        &end, scratch_.size()));
    const u64 begin = block.header_size;  // Our headers take kGap, and end where liblzma's does.
    put_headers(block, &scratch_[begin]);
    put_index_and_footer(block, end);
    return Bytes(scratch_).subspan(begin, end - begin);
  }

 private:
  /// Every block states the same dictionary, because a reader plans its memory by the first.
  void put_headers(lzma_block& block, u8* target) {
    block.header_size = kXzPromiseBytes;
    block.filters = stated_filters_.get();
    require_ok(lzma_stream_header_encode(&kStreamFlags, target));
    require_ok(lzma_block_header_encode(&block, target + LZMA_STREAM_HEADER_SIZE));
  }

  /// Writes at `end`, and advances it.
  void put_index_and_footer(const lzma_block& block, std::size_t& end) {
    const auto free_index = [](lzma_index* index) { lzma_index_end(index, nullptr); };
    const std::unique_ptr<lzma_index, decltype(free_index)> index(lzma_index_init(nullptr));
    if (!index) throw std::bad_alloc();
    require_ok(lzma_index_append(index.get(), nullptr, lzma_block_unpadded_size(&block),
                                 block.uncompressed_size));
    require_ok(lzma_index_buffer_encode(index.get(), scratch_.data(), &end, scratch_.size()));
    lzma_stream_flags footer = kStreamFlags;
    footer.backward_size = lzma_index_size(index.get());
    require_ok(lzma_stream_footer_encode(&footer, &scratch_[end]));
    end += LZMA_STREAM_HEADER_SIZE;
  }

  const int level_;
  Filters stated_filters_;
  std::vector<u8> scratch_;
};

u64 xz_writer_bytes(int level, u64 frame_bytes) {
  return frame_bytes + lzma_raw_encoder_memusage(Filters(level, frame_bytes).get());
}

}  // namespace

constexpr Codec kXzCodec{
    .id = Compression::kXz,
    .name = "xz",
    .suffix = ".xz",
    .has_magic = [](Bytes head) { return starts_like(head, kXzMagic); },
    .first_window = first_xz_window,
    .make_reader = make_xz_reader,
    .usual_level = 6,
    .highest_level = 9,
    .max_frame_bytes = kMaxXzFrameBytes,
    .writer_bytes = xz_writer_bytes,
    .make_writer = [](int level) -> std::unique_ptr<FrameWriter> {
      return std::make_unique<XzWriter>(level);
    },
    .end_marker = kXzEnd,
};

}  // namespace gpusort
