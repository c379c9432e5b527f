#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "codec/zstd/zstd.hpp"
#include "codec/zstd/zstd_header.hpp"

namespace gpusort {
namespace {

constexpr u64 kMaxBlockBytes = 128 * kKiB;

struct FreeContext {
  void operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }
};
using Context = std::unique_ptr<ZSTD_DCtx, FreeContext>;

Context make_context() {
  Context context(ZSTD_createDCtx());
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  return context;
}

u64 checked(std::size_t result) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  if (ZSTD_isError(result) != 0) throw BadFrame::damaged(ZSTD_getErrorName(result));
  return result;
}

class ZstdReader final : public FrameReader {
 public:
  explicit ZstdReader(ClaimWindow claim_window) : claim_window_(std::move(claim_window)) {}

  std::optional<FrameSize> measure(Lookahead& in, u64 max_bytes) override {
    const std::optional<ZstdHeader> header = read_zstd_header(in.peek(kMaxZstdHeaderBytes));
    if (header) note_markers(in, *header);
    if (!header || header->content > max_bytes) return std::nullopt;
    FrameSize size{.stored = header->size};
    for (bool is_last = header->is_skippable; !is_last;) {
      const Bytes seen = in.peek(size.stored + 3);
      if (seen.size() < size.stored + 3) throw BadFrame::cut_short();
      const u64 block = little_endian(seen.last(3));
      const bool repeats_one_byte = (block >> 1 & 3) == 1;
      is_last = (block & 1) != 0;
      size.stored +=
          3 + (repeats_one_byte ? 1 : block >> 3) + (is_last && header->has_checksum ? 4 : 0);
      size.decoded = header->content.value_or(size.decoded + kMaxBlockBytes);
      if (std::max(size.stored, size.decoded) > max_bytes) return std::nullopt;
    }
    if (size.stored > max_bytes) return std::nullopt;
    const Bytes frame = in.peek(size.stored);
    if (frame.size() < size.stored) throw BadFrame::cut_short();
    return size;
  }

  [[nodiscard]] u64 decode(Bytes frames, MutableBytes target) const override {
    return checked(ZSTD_decompressDCtx(make_context().get(), target.data(), target.size(),
                                       frames.data(), frames.size()));
  }

  Step stream(Lookahead& in, MutableBytes target) override {
    if (!context_) {
      const u64 window =
          read_zstd_header(in.peek(kMaxZstdHeaderBytes)).value_or(ZstdHeader{}).window;
      if (window > kMaxZstdWindow) throw BadFrame::damaged("its window is over 2 GiB");
      claim_window_(window);
      context_ = make_context();
    }
    const Bytes stored = in.peek_some();
    ZSTD_inBuffer source{stored.data(), stored.size(), 0};
    ZSTD_outBuffer out{target.data(), target.size(), 0};
    const bool ends_frame = checked(ZSTD_decompressStream(context_.get(), &out, &source)) == 0;
    in.skip(source.pos);
    if (ends_frame) context_.reset();
    if (!ends_frame && stored.empty() && out.pos == 0) throw BadFrame::cut_short();
    return {out.pos, ends_frame};
  }

  void check_end() const override {
    if (end_is_promised_) throw BadFrame::without_end_marker("its end marker", "zstd");
  }

 private:
  void note_markers(Lookahead& in, const ZstdHeader& header) {
    if (header.is_skippable) {
      if (as_text(in.peek(kZstdEnd.size())) == kZstdEnd) end_is_promised_ = false;
    } else if (as_text(in.peek(header.size + kZstdPromise.size())).substr(header.size) ==
               kZstdPromise) {
      end_is_promised_ = true;
    }
  }

  const ClaimWindow claim_window_;
  Context context_;  // While a frame is streamed.
  bool end_is_promised_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> make_zstd_reader(const ClaimWindow& claim_window) {
  return std::make_unique<ZstdReader>(claim_window);
}

}  // namespace gpusort
