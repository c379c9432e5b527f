#include <bzlib.h>

#include <algorithm>
#include <new>

#include "base/errors.hpp"
#include "codec/bzip2/bzip2.hpp"
#include "codec/bzip2/bzip2_header.hpp"
#include "codec/framing.hpp"

namespace gpusort {
namespace {

void check(int result) {
  if (result == BZ_MEM_ERROR) throw std::bad_alloc();
  if (result != BZ_OK && result != BZ_STREAM_END)
    throw BadFrame::damaged("a block does not decode, or fails its checksum");
}

/// A bzip2 stream states no size, so none can be measured.
class Bzip2Reader final : public FrameReader {
 public:
  explicit Bzip2Reader(ClaimWindow claim_window) : claim_window_(std::move(claim_window)) {}
  Bzip2Reader(const Bzip2Reader&) = delete;
  Bzip2Reader& operator=(const Bzip2Reader&) = delete;
  ~Bzip2Reader() override { end_stream(); }

  std::optional<FrameSize> measure(Lookahead& /*in*/, u64 /*max_bytes*/) override {
    return std::nullopt;
  }

  [[nodiscard]] u64 decode(Bytes /*frames*/, MutableBytes /*target*/) const override {
    throw_internal_error("no bzip2 stream is measured");
  }

  Step stream(Lookahead& in, MutableBytes target) override {
    if (bzip2_.state == nullptr) {
      if (has_stream_ && in.peek(1).front() == 0) {
        skip_final_zeros(in);
        return {.ends_frame = true};
      }
      begin_stream(in.peek(kMaxBzip2HeaderBytes));
    }
    const Bytes stored = in.peek_some();
    const auto room = static_cast<unsigned>(std::min<u64>(target.size(), kGiB));
    bzip2_.next_in = const_cast<char*>(as_text(stored).data());
    bzip2_.avail_in = static_cast<unsigned>(stored.size());
    bzip2_.next_out = reinterpret_cast<char*>(target.data());
    bzip2_.avail_out = room;
    const int result = BZ2_bzDecompress(&bzip2_);
    check(result);
    in.skip(stored.size() - bzip2_.avail_in);
    const Step step{room - bzip2_.avail_out, result == BZ_STREAM_END};
    if (stored.empty() && step.decoded == 0 && !step.ends_frame) throw BadFrame::cut_short();
    if (step.ends_frame) end_stream();
    return step;
  }

  void check_end() const override {
    if (end_is_promised_) throw BadFrame::without_end_marker("its end marker", "bzip2");
  }

 private:
  void begin_stream(Bytes head) {
    if (!starts_like(head, kBzip2Magic)) throw BadFrame::without_magic(has_stream_);
    if (is_empty_bzip2(head)) {
      end_is_promised_ = false;
    } else {
      claim_window_(bzip2_window(head));
      end_is_promised_ = end_is_promised_ || has_bzip2_promise(head);
    }
    check(BZ2_bzDecompressInit(&bzip2_, /*verbosity=*/0, /*small=*/0));
    has_stream_ = true;
  }

  void end_stream() {
    if (bzip2_.state != nullptr) BZ2_bzDecompressEnd(&bzip2_);
  }

  const ClaimWindow claim_window_;
  bz_stream bzip2_{};  // Its `state` is null between streams.
  bool has_stream_ = false;
  bool end_is_promised_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> make_bzip2_reader(const ClaimWindow& claim_window) {
  return std::make_unique<Bzip2Reader>(claim_window);
}

}  // namespace gpusort
