#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>

#include "codec/decoder.hpp"
#include "codec/frame_reader.hpp"
#include "codec/markers.hpp"

namespace gpusort {
namespace {

constexpr u64 kMaxHeaderBytes = 18;
constexpr u64 kMaxBlockBytes = 128 * kKiB;

/// See RFC 8878.
struct FrameHeader {
  u64 size = 0;  ///< Of a skippable frame, all of it.
  bool is_skippable = false;
  bool has_checksum = false;
  u64 window = 0;
  std::optional<u64> content;
};

/// Returns nothing unless `head` starts with a whole header.
std::optional<FrameHeader> read_header(Bytes head) {
  if (compression_of(head) != Compression::kZstd || head.size() < 8) return std::nullopt;
  if (!as_text(head).starts_with(markers::kZstdMagic)) {
    return FrameHeader{.size = 8 + little_endian(head.subspan(4, 4)), .is_skippable = true};
  }
  const u8 flags = head[4];
  const bool has_window = (flags & 0x20) == 0;
  const u64 dictionary_bytes = std::array{0, 1, 2, 4}[flags & 3];
  const u64 content_bytes = std::array{has_window ? 0 : 1, 2, 4, 8}[flags >> 6];
  FrameHeader header{.size = (has_window ? 6 : 5) + dictionary_bytes + content_bytes,
                     .has_checksum = (flags & 4) != 0};
  if (head.size() < header.size) return std::nullopt;
  if (content_bytes > 0) {
    header.content =
        little_endian(head.first(header.size).last(content_bytes)) + (content_bytes == 2 ? 256 : 0);
  }
  const u64 window = has_window ? (u64{8} + (head[5] & 7)) << (7 + (head[5] >> 3)) : kUnlimited;
  header.window = std::min(window, header.content.value_or(kUnlimited));
  return header;
}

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
  explicit ZstdReader(u64 max_window) : max_window_(max_window) {}

  std::optional<FrameSize> measure(Lookahead& in, u64 max_bytes) override {
    const std::optional<FrameHeader> header = read_header(in.peek(kMaxHeaderBytes));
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
    if (header->is_skippable) note_marker(as_text(frame));
    return size;
  }

  [[nodiscard]] u64 decode(Bytes frames, MutableBytes target) const override {
    return checked(ZSTD_decompressDCtx(make_context().get(), target.data(), target.size(),
                                       frames.data(), frames.size()));
  }

  Step stream(Lookahead& in, MutableBytes target) override {
    if (!context_) {
      const u64 window = read_header(in.peek(kMaxHeaderBytes)).value_or(FrameHeader{}).window;
      if (window > max_window_) throw WindowTooLarge{window};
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
    if (end_is_promised_) throw BadFrame::cut_short();
  }

 private:
  void note_marker(std::string_view frame) {
    if (frame == markers::kZstdEnd) end_is_promised_ = false;
    if (frame != markers::kZstdPromise) return;
    check_end();
    end_is_promised_ = true;
  }

  const u64 max_window_;
  Context context_;  // While a frame is streamed.
  bool end_is_promised_ = false;
};

}  // namespace

u64 first_zstd_window(Bytes head) {
  std::optional<FrameHeader> header;
  while ((header = read_header(head)) && header->is_skippable) {
    head = head.subspan(std::min<u64>(header->size, head.size()));
  }
  return header ? header->window : 0;
}

std::unique_ptr<FrameReader> make_zstd_reader(u64 max_window) {
  return std::make_unique<ZstdReader>(max_window);
}

}  // namespace gpusort
