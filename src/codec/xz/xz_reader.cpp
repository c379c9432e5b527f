#include <lzma.h>

#include <algorithm>
#include <new>

#include "codec/framing.hpp"
#include "codec/xz/xz.hpp"
#include "codec/xz/xz_header.hpp"

namespace gpusort {
namespace {

/// More than liblzma's decoder takes beside its window. Every decoder has room for it.
constexpr u64 kStateBytes = 128 * kKiB;

void check(lzma_ret result) {
  switch (result) {
    case LZMA_OK:
    case LZMA_STREAM_END: return;
    case LZMA_MEM_ERROR: throw std::bad_alloc();
    case LZMA_OPTIONS_ERROR: throw BadFrame::damaged("it names an unknown filter or option");
    case LZMA_UNSUPPORTED_CHECK: throw BadFrame::damaged("it names an unknown kind of checksum");
    default: throw BadFrame::damaged("a stream does not decode, or fails its checksum");
  }
}

/// A stream can be measured if it has one block that states its sizes, as ours do.
class XzReader final : public FrameReader {
 public:
  explicit XzReader(u64 max_window) : max_window_(max_window) {}
  XzReader(const XzReader&) = delete;
  XzReader& operator=(const XzReader&) = delete;
  ~XzReader() override { lzma_end(&lzma_); }

  std::optional<FrameSize> measure(Lookahead& in, u64 max_bytes) override {
    const std::optional<XzHeader> header = read_xz_header(in.peek(kMaxXzHeaderBytes));
    if (!header) return std::nullopt;
    if (header->is_empty) end_is_promised_ = false;
    if (header->block_header_bytes == kXzPromiseBytes) end_is_promised_ = true;
    if (!header->sizes || header->window > max_window_) return std::nullopt;

    const auto [content, block_end, stream_end] = *header->sizes;
    const FrameSize size{stream_end, content + std::min(content, header->window) + kStateBytes};
    if (std::max(size.stored, size.decoded) > max_bytes) return std::nullopt;
    const Bytes stream = in.peek(size.stored);
    if (stream.size() < size.stored) throw BadFrame::cut_short();
    const bool has_second_block = stream[block_end] != 0;
    if (has_second_block) return std::nullopt;
    has_stream_ = true;
    return size;
  }

  [[nodiscard]] u64 decode(Bytes frames, MutableBytes target) const override {
    u64 memory_limit = kUnlimited;
    std::size_t stored = 0;
    std::size_t decoded = 0;
    check(lzma_stream_buffer_decode(&memory_limit, LZMA_CONCATENATED | LZMA_TELL_UNSUPPORTED_CHECK,
                                    nullptr, frames.data(), &stored, frames.size(), target.data(),
                                    &decoded, target.size()));
    return decoded;
  }

  Step stream(Lookahead& in, MutableBytes target) override {
    if (!is_in_stream_) {
      if (has_stream_ && in.peek(1).front() == 0) return skip_padding(in);
      begin_stream(in);
    }
    const Bytes stored = in.peek_some();
    lzma_.next_in = stored.data();
    lzma_.avail_in = stored.size();
    lzma_.next_out = target.data();
    lzma_.avail_out = target.size();
    const lzma_ret result = lzma_code(&lzma_, LZMA_RUN);
    if (result == LZMA_MEMLIMIT_ERROR)
      throw WindowTooLarge{round_down(lzma_memusage(&lzma_), kStateBytes)};
    check(result);
    in.skip(stored.size() - lzma_.avail_in);
    const Step step{target.size() - lzma_.avail_out, result == LZMA_STREAM_END};
    if (stored.empty() && step.decoded == 0 && !step.ends_frame) throw BadFrame::cut_short();
    if (step.ends_frame) lzma_end(&lzma_);
    is_in_stream_ = !step.ends_frame;
    return step;
  }

  void check_end() const override {
    if (end_is_promised_) throw BadFrame::without_end_marker("its end marker", "xz");
  }

 private:
  void begin_stream(Lookahead& in) {
    if (!starts_like(in.peek(kXzMagic.size()), kXzMagic))
      throw BadFrame::without_magic(has_stream_);
    check(lzma_stream_decoder(&lzma_, max_window_ + kStateBytes, LZMA_TELL_UNSUPPORTED_CHECK));
    has_stream_ = true;
  }

  /// Zeros may follow any stream, four at a time.
  static Step skip_padding(Lookahead& in) {
    if (skip_zeros(in) % 4 != 0) throw BadFrame::damaged("its padding has a wrong size");
    return {.ends_frame = true};
  }

  const u64 max_window_;
  lzma_stream lzma_{};
  bool is_in_stream_ = false;
  bool has_stream_ = false;
  bool end_is_promised_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> make_xz_reader(u64 max_window) {
  return std::make_unique<XzReader>(max_window);
}

}  // namespace gpusort
