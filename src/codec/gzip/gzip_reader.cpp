#include <libdeflate.h>

#include <new>

#include "codec/framing.hpp"
#include "codec/gzip/gzip.hpp"
#include "codec/gzip/member_inflater.hpp"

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

/// BGZF members state their size and go to libdeflate. It cannot stream, so others go to ISA-L.
class GzipReader final : public FrameReader {
 public:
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
    if (!inflater_) {
      if (has_member_ && in.peek(1).front() == 0) {
        skip_final_zeros(in);
        return {.ends_frame = true};
      }
      if (!starts_like(in.peek(kGzipMagic.size()), kGzipMagic))
        throw BadFrame::without_magic(has_member_);
      inflater_ = std::make_unique<MemberInflater>(in);
      has_member_ = true;
    }
    const Step step = inflater_->inflate(in, target);
    if (step.ends_frame) inflater_.reset();
    return step;
  }

  void check_end() const override {
    if (needs_end_marker_) throw BadFrame::without_end_marker("BGZF's end marker", "gzip");
  }

 private:
  std::unique_ptr<MemberInflater> inflater_;  // While a member is streamed.
  bool has_member_ = false;
  bool needs_end_marker_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> make_gzip_reader() { return std::make_unique<GzipReader>(); }

}  // namespace gpusort
