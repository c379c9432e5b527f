#include <lz4frame.h>

#include <algorithm>
#include <new>

#include "codec/framing.hpp"
#include "codec/lz4/lz4.hpp"
#include "codec/lz4/lz4_header.hpp"

namespace gpusort {
namespace {

/// liblz4's decoder. It takes frames one after another, in any pieces.
class Lz4Context {
 public:
  Lz4Context() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0)
      throw std::bad_alloc();
  }
  Lz4Context(const Lz4Context&) = delete;
  Lz4Context& operator=(const Lz4Context&) = delete;
  ~Lz4Context() { LZ4F_freeDecompressionContext(context_); }

  /// Drops from `stored` what it has read.
  FrameReader::Step decode(Bytes& stored, MutableBytes target) {
    std::size_t taken = stored.size();
    std::size_t decoded = target.size();
    const std::size_t result =
        LZ4F_decompress(context_, target.data(), &decoded, stored.data(), &taken, nullptr);
    if (LZ4F_isError(result) != 0) fail(LZ4F_getErrorName(result));
    stored = stored.subspan(taken);
    return {decoded, result == 0};
  }

 private:
  /// liblz4's stable interface tells its errors apart only by name.
  [[noreturn]] static void fail(std::string_view name) {
    if (name == "ERROR_allocation_failed") throw std::bad_alloc();
    throw BadFrame::damaged(name.ends_with("Checksum_invalid") ? "a frame fails its checksum"
                                                               : "a frame does not decode");
  }

  LZ4F_dctx* context_ = nullptr;
};

/// Walks the blocks of the frame that starts `in`. Gives up if a size passes `max_bytes`.
std::optional<FrameSize> size_of_frame(Lookahead& in, const Lz4Header& header, u64 max_bytes) {
  constexpr u64 kWordBytes = 4;
  constexpr u64 kIsStoredRaw = u64{1} << 31;
  if (header.content > max_bytes) return std::nullopt;
  // With room for one more block, liblz4 decodes straight into the target.
  FrameSize size{header.size, header.content.value_or(0) + header.max_block_bytes};
  for (u64 word = 1; word != 0;) {
    const Bytes seen = in.peek(size.stored + kWordBytes);
    if (seen.size() < size.stored + kWordBytes) throw BadFrame::cut_short();
    word = little_endian(seen.last(kWordBytes));
    const bool has_checksum = word != 0 ? header.has_block_checksums : header.has_checksum;
    size.stored += kWordBytes + (word & ~kIsStoredRaw) + (has_checksum ? kWordBytes : 0);
    if (word != 0 && !header.content) size.decoded += header.max_block_bytes;
    if (std::max(size.stored, size.decoded) > max_bytes) return std::nullopt;
  }
  return size;
}

class Lz4Reader final : public FrameReader {
 public:
  explicit Lz4Reader(ClaimWindow claim_window) : claim_window_(std::move(claim_window)) {}

  std::optional<FrameSize> measure(Lookahead& in, u64 max_bytes) override {
    const Bytes head = in.peek(kMaxLz4HeaderBytes + kLz4Promise.size());
    std::optional<FrameSize> size;
    if (const std::optional<Lz4Header> header = read_lz4_header(head)) {
      if (as_text(head).substr(header->size).starts_with(kLz4Promise)) end_is_promised_ = true;
      size = size_of_frame(in, *header, max_bytes);
    } else if (const u64 stored = skippable_size(head); stored > 0 && stored <= max_bytes) {
      if (as_text(head).starts_with(kSkippableEnd)) end_is_promised_ = false;
      size = FrameSize{.stored = stored};
    }
    if (!size) return std::nullopt;
    if (in.peek(size->stored).size() < size->stored) throw BadFrame::cut_short();
    has_frame_ = true;
    return size;
  }

  [[nodiscard]] u64 decode(Bytes frames, MutableBytes target) const override {
    Lz4Context context;
    u64 done = 0;
    while (!frames.empty()) {
      const Step step = context.decode(frames, target.subspan(done));
      if (!step.ends_frame) throw BadFrame::damaged("a frame is longer than it says");
      done += step.decoded;
    }
    return done;
  }

  Step stream(Lookahead& in, MutableBytes target) override {
    if (!context_) context_ = begin_frame(in.peek(kMaxLz4HeaderBytes));
    const Bytes stored = in.peek_some();
    Bytes rest = stored;
    const Step step = context_->decode(rest, target);
    in.skip(stored.size() - rest.size());
    if (stored.empty() && step.decoded == 0 && !step.ends_frame) throw BadFrame::cut_short();
    if (step.ends_frame) context_.reset();
    return step;
  }

  void check_end() const override {
    if (end_is_promised_) throw BadFrame::without_end_marker("its end marker", "lz4");
  }

 private:
  std::unique_ptr<Lz4Context> begin_frame(Bytes head) {
    if (as_text(head).starts_with(kLz4LegacyMagic))
      throw BadFrame::unsupported("the legacy format of lz4 -l", "lz4");
    if (!starts_like(head, kLz4Magic) && !has_skippable_magic(head))
      throw BadFrame::without_magic(has_frame_);
    claim_window_(read_lz4_header(head).value_or(Lz4Header{}).window());
    has_frame_ = true;
    return std::make_unique<Lz4Context>();
  }

  const ClaimWindow claim_window_;
  std::unique_ptr<Lz4Context> context_;  // While a frame is streamed.
  bool has_frame_ = false;
  bool end_is_promised_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> make_lz4_reader(const ClaimWindow& claim_window) {
  return std::make_unique<Lz4Reader>(claim_window);
}

}  // namespace gpusort
