#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <functional>

#include "codec/gzip/gzip.hpp"

namespace gpusort {
namespace {

/// Returns the size of the BGZF member that starts `head`, if one does. The header's MTIME, XFL and
/// OS fields may have any value.
std::optional<u64> bgzf_size(Bytes head) {
  if (head.size() < kBgzfHeaderBytes) return std::nullopt;
  const std::string_view text = as_text(head);
  if (!text.starts_with(kBgzfHeader.substr(0, 4)) ||
      !text.substr(10).starts_with(kBgzfHeader.substr(10))) {
    return std::nullopt;
  }
  return little_endian(head.subspan(kBgzfHeader.size(), 2)) + 1;
}

/// BGZF members state their size and go to libdeflate. It cannot stream, so others go to zlib.
class GzipReader final : public FrameReader {
 public:
  GzipReader() {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&zlib_, kGzipOnly + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() override { inflateEnd(&zlib_); }

  std::optional<FrameSize> measure(Lookahead& in, u64 /*max_bytes*/) override {
    const std::optional<u64> size = bgzf_size(in.peek(kBgzfHeaderBytes));
    if (!size) return std::nullopt;
    const Bytes member = in.peek(*size);
    if (member.size() < *size) throw BadFrame::cut_short();
    const u64 decoded = *size < kBgzfEnd.size() ? kUnlimited : little_endian(member.last(4));
    if (decoded > kMaxBgzfBytes) throw BadFrame::damaged("a BGZF block has a wrong size");
    needs_end_marker_ = decoded > 0;
    has_member_ = true;
    return FrameSize{*size, decoded};
  }

  [[nodiscard]] u64 decode(Bytes frames, MutableBytes target) const override {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!state) throw std::bad_alloc();
    u64 done = 0;
    while (!frames.empty()) {
      std::size_t stored = 0;
      std::size_t decoded = 0;
      const u64 size = bgzf_size(frames).value_or(0);
      if (libdeflate_gzip_decompress_ex(state.get(), frames.data(), size, target.data() + done,
                                        target.size() - done, &stored,
                                        &decoded) != LIBDEFLATE_SUCCESS ||
          stored != size) {
        throw BadFrame::damaged("a BGZF block does not decode");
      }
      frames = frames.subspan(size);
      done += decoded;
    }
    return done;
  }

  Step stream(Lookahead& in, MutableBytes target) override {
    const Bytes stored = in.peek_some();
    if (zlib_.total_in == 0 && has_member_ && stored.front() == 0) return skip_padding(in);
    zlib_.next_in = stored.data();
    zlib_.avail_in = static_cast<uInt>(stored.size());
    zlib_.next_out = target.data();
    zlib_.avail_out = static_cast<uInt>(std::min<u64>(target.size(), kGiB));
    const int result = inflate(&zlib_, Z_NO_FLUSH);
    in.skip(stored.size() - zlib_.avail_in);
    const Step step{static_cast<u64>(zlib_.next_out - target.data()), result == Z_STREAM_END};
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result == Z_BUF_ERROR) throw BadFrame::cut_short();
    if (result != Z_OK && !step.ends_frame)
      throw BadFrame::damaged(zlib_.msg != nullptr ? zlib_.msg : "no reason given");
    if (step.ends_frame) inflateReset(&zlib_);
    has_member_ = true;
    return step;
  }

  void check_end() const override {
    if (needs_end_marker_) throw BadFrame::without_end_marker("BGZF's end marker", "gzip");
  }

 private:
  /// Tapes and some archivers fill a file's last block with zeros.
  static Step skip_padding(Lookahead& in) {
    for (Bytes rest; !(rest = in.peek_some()).empty(); in.skip(rest.size())) {
      if (std::ranges::any_of(rest, std::identity{}))
        throw BadFrame::damaged("other bytes follow it");
    }
    return {.ends_frame = true};
  }

  z_stream zlib_{};
  bool has_member_ = false;
  bool needs_end_marker_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> make_gzip_reader() { return std::make_unique<GzipReader>(); }

}  // namespace gpusort
