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
    default: throw BadFrame::damaged("a stream does not decode, or fails its checksum");
  }
}

/// Reads and checks the parts of one stream that surround its blocks.
class Container {
 public:
  /// Takes the stream's header.
  explicit Container(Lookahead& in) : index_(lzma_index_hash_init(nullptr, nullptr)) {
    if (!index_) throw std::bad_alloc();
    check(lzma_stream_header_decode(&flags_, take_exactly(in, LZMA_STREAM_HEADER_SIZE).data()));
    if (lzma_check_is_supported(flags_.check) == 0)
      throw BadFrame::damaged("it names an unknown kind of checksum");
  }

  [[nodiscard]] lzma_check checksum_kind() const { return flags_.check; }
  [[nodiscard]] bool is_empty() const { return is_empty_; }

  /// Records the sizes of the next block, which the index must repeat.
  void add(const lzma_block& block) {
    check(lzma_index_hash_append(index_.get(), lzma_block_unpadded_size(&block),
                                 block.uncompressed_size));
    is_empty_ = false;
  }

  /// Takes the index, the footer, and the zeros that may follow four at a time.
  void finish(Lookahead& in) {
    for (lzma_ret result = LZMA_OK; result != LZMA_STREAM_END;) {
      const Bytes stored = in.peek_some();
      if (stored.empty()) throw BadFrame::cut_short();
      std::size_t taken = 0;
      result = lzma_index_hash_decode(index_.get(), stored.data(), &taken, stored.size());
      check(result);
      in.skip(taken);
    }
    lzma_stream_flags footer{};
    check(lzma_stream_footer_decode(&footer, take_exactly(in, LZMA_STREAM_HEADER_SIZE).data()));
    flags_.backward_size = lzma_index_hash_size(index_.get());
    check(lzma_stream_flags_compare(&flags_, &footer));
    if (skip_zeros(in) % 4 != 0) throw BadFrame::damaged("its padding has a wrong size");
  }

 private:
  struct Free {
    void operator()(lzma_index_hash* index) const { lzma_index_hash_end(index, nullptr); }
  };

  const std::unique_ptr<lzma_index_hash, Free> index_;
  lzma_stream_flags flags_{};
  bool is_empty_ = true;
};

/// The frames of this reader are blocks. `measure` takes all that lies between them.
class XzReader final : public FrameReader {
 public:
  explicit XzReader(ClaimWindow claim_window) : claim_window_(std::move(claim_window)) {}
  XzReader(const XzReader&) = delete;
  XzReader& operator=(const XzReader&) = delete;
  ~XzReader() override { lzma_end(&lzma_); }

  std::optional<FrameSize> measure(Lookahead& in, u64 max_bytes) override {
    if (!find_block(in)) return FrameSize{};
    const lzma_block& block = header_->block();
    if (!measured_checksum_kind_) measured_checksum_kind_ = block.check;
    if (!header_->states_sizes() || block.check != measured_checksum_kind_) return std::nullopt;

    const u64 content = block.uncompressed_size;
    if (content > max_bytes) return std::nullopt;
    claim_window_(header_->window());
    const FrameSize size{lzma_block_total_size(&block),
                         content + std::min(content, header_->window()) + kStateBytes};
    if (std::max(size.stored, size.decoded) > max_bytes) return std::nullopt;
    if (in.peek(size.stored).size() < size.stored) throw BadFrame::cut_short();
    container_->add(block);
    return size;
  }

  [[nodiscard]] u64 decode(Bytes frames, MutableBytes target) const override {
    std::size_t decoded = 0;
    while (!frames.empty()) {
      XzBlockHeader header(frames, measured_checksum_kind_.value_or(LZMA_CHECK_NONE));
      check(header.result());
      std::size_t stored = header.block().header_size;
      check(lzma_block_buffer_decode(&header.block(), nullptr, frames.data(), &stored,
                                     frames.size(), target.data(), &decoded, target.size()));
      frames = frames.subspan(stored);
    }
    return decoded;
  }

  Step stream(Lookahead& in, MutableBytes target) override {
    if (!is_in_block_) {
      if (!find_block(in)) return {.ends_frame = true};
      claim_window_(header_->window());
      check(lzma_block_decoder(&lzma_, &header_->block()));
      in.skip(header_->block().header_size);
    }
    const Bytes stored = in.peek_some();
    lzma_.next_in = stored.data();
    lzma_.avail_in = stored.size();
    lzma_.next_out = target.data();
    lzma_.avail_out = target.size();
    const lzma_ret result = lzma_code(&lzma_, LZMA_RUN);
    check(result);
    in.skip(stored.size() - lzma_.avail_in);
    const Step step{target.size() - lzma_.avail_out, result == LZMA_STREAM_END};
    if (stored.empty() && step.decoded == 0 && !step.ends_frame) throw BadFrame::cut_short();
    if (step.ends_frame) {
      container_->add(header_->block());
      lzma_end(&lzma_);
    }
    is_in_block_ = !step.ends_frame;
    return step;
  }

  void check_end() const override {
    if (container_) throw BadFrame::cut_short();
    if (end_is_promised_) throw BadFrame::without_end_marker("its end marker", "xz");
  }

 private:
  /// Peeks at the stream's next block and sets `header_`. If there is none, takes the rest of the
  /// stream and returns false.
  bool find_block(Lookahead& in) {
    if (!container_) {
      if (!starts_like(in.peek(kXzMagic.size()), kXzMagic))
        throw BadFrame::without_magic(has_stream_);
      container_ = std::make_unique<Container>(in);
      has_stream_ = true;
    }
    const Bytes head = in.peek(LZMA_BLOCK_HEADER_SIZE_MAX);
    if (head.empty() || head.front() == kXzIndexIndicator) {
      container_->finish(in);
      if (container_->is_empty()) end_is_promised_ = false;
      container_.reset();
      return false;
    }
    header_ = std::make_unique<XzBlockHeader>(head, container_->checksum_kind());
    if (header_->result() == LZMA_BUF_ERROR) throw BadFrame::cut_short();
    check(header_->result());
    if (header_->block().header_size == kXzPromiseBytes) end_is_promised_ = true;
    return true;
  }

  const ClaimWindow claim_window_;
  std::unique_ptr<Container> container_;  // Null between streams.
  std::unique_ptr<XzBlockHeader> header_;
  // A block does not name its kind of checksum, so `decode` serves only the first block's kind.
  // This is set once, before any call of `decode`.
  std::optional<lzma_check> measured_checksum_kind_;
  lzma_stream lzma_{};
  bool is_in_block_ = false;
  bool has_stream_ = false;
  bool end_is_promised_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> make_xz_reader(const ClaimWindow& claim_window) {
  return std::make_unique<XzReader>(claim_window);
}

}  // namespace gpusort
