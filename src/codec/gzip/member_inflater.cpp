#include "codec/gzip/member_inflater.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>

#include "codec/framing.hpp"

namespace gpusort {
namespace {

/// Checks and skips a member's header, as RFC 1952 describes it. The header may come in any pieces,
/// and its name and comment may have any length.
class HeaderSkipper {
 public:
  explicit HeaderSkipper(Lookahead& in) : in_(in) {}

  void skip() {
    constexpr u8 kHasCrc = 2, kHasExtra = 4, kHasName = 8, kHasComment = 16, kReserved = 0xE0;
    const u8 flags = take(10)[3];
    if ((flags & kReserved) != 0) throw BadFrame::damaged("its header has unknown flags");
    if ((flags & kHasExtra) != 0) take(little_endian(take(2)));
    if ((flags & kHasName) != 0) take_string();
    if ((flags & kHasComment) != 0) take_string();
    const auto expected = static_cast<u16>(crc_);
    if ((flags & kHasCrc) != 0 && little_endian(take(2)) != expected)
      throw BadFrame::damaged("its header fails its checksum");
  }

 private:
  Bytes take(u64 count) {
    const Bytes bytes = take_exactly(in_, count);
    crc_ = libdeflate_crc32(crc_, bytes.data(), count);
    return bytes;
  }

  void take_string() {
    while (take(1).front() != 0) {
    }
  }

  Lookahead& in_;
  u32 crc_ = 0;
};

}  // namespace

MemberInflater::MemberInflater(Lookahead& in)
    : state_(std::make_unique_for_overwrite<inflate_state>()) {
  HeaderSkipper(in).skip();
  isal_inflate_init(state_.get());
  state_->crc_flag = ISAL_GZIP_NO_HDR_VER;  // There is no header left, but a trailer to verify.
}

MemberInflater::~MemberInflater() = default;

FrameReader::Step MemberInflater::inflate(Lookahead& in, MutableBytes target) {
  const Bytes stored = in.peek_some();
  state_->next_in = const_cast<u8*>(stored.data());
  state_->avail_in = static_cast<u32>(stored.size());
  state_->next_out = target.data();
  state_->avail_out = static_cast<u32>(std::min<u64>(target.size(), kGiB));
  const int result = isal_inflate(state_.get());
  if (result == ISAL_INCORRECT_CHECKSUM) throw BadFrame::damaged("a member fails its checksum");
  if (result != ISAL_DECOMP_OK) throw BadFrame::damaged("a block does not decode");
  in.skip(stored.size() - state_->avail_in);
  const FrameReader::Step step{static_cast<u64>(state_->next_out - target.data()),
                               state_->block_state == ISAL_BLOCK_FINISH};
  if (stored.empty() && step.decoded == 0 && !step.ends_frame) throw BadFrame::cut_short();
  return step;
}

}  // namespace gpusort
