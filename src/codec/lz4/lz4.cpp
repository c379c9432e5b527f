#include "codec/lz4/lz4.hpp"

#include <lz4frame.h>

#include <algorithm>
#include <new>
#include <vector>

#include "codec/framing.hpp"
#include "codec/lz4/lz4_header.hpp"

namespace gpusort {
namespace {

class Lz4Writer final : public FrameWriter {
 public:
  explicit Lz4Writer(int level) : level_(level) {
    LZ4F_cctx* context = nullptr;
    checked(LZ4F_createCompressionContext(&context, LZ4F_VERSION));
    context_.reset(context);
  }

  Bytes compress(Bytes data) override {
    const LZ4F_preferences_t settings{
        .frameInfo = {.blockSizeID = LZ4F_max256KB,
                      .blockMode = LZ4F_blockIndependent,
                      .contentChecksumFlag = LZ4F_contentChecksumEnabled,
                      .contentSize = data.size()},
        .compressionLevel = level_,
        .autoFlush = 1};
    const u64 room = kLz4Promise.size() + LZ4F_compressFrameBound(data.size(), &settings);
    scratch_.resize(std::max(scratch_.size(), room));
    u8* const frame = scratch_.data();
    u64 size = checked(LZ4F_compressBegin(context_.get(), frame, room, &settings));
    std::ranges::copy(as_bytes(kLz4Promise), frame + size);
    size += kLz4Promise.size();
    size += checked(LZ4F_compressUpdate(context_.get(), frame + size, room - size, data.data(),
                                        data.size(), nullptr));
    size += checked(LZ4F_compressEnd(context_.get(), frame + size, room - size, nullptr));
    return {frame, size};
  }

 private:
  struct Free {
    void operator()(LZ4F_cctx* context) const { LZ4F_freeCompressionContext(context); }
  };

  /// Our buffer is large enough, so liblz4 can fail only for lack of memory.
  static u64 checked(std::size_t result) {
    if (LZ4F_isError(result) != 0) throw std::bad_alloc();
    return result;
  }

  const int level_;
  std::unique_ptr<LZ4F_cctx, Free> context_;
  std::vector<u8> scratch_;
};

}  // namespace

constexpr Codec kLz4Codec{
    .id = Compression::kLz4,
    .name = "LZ4",
    .suffix = ".lz4",
    .has_magic = has_lz4_magic,
    .first_window = first_lz4_window,
    .make_reader = make_lz4_reader,
    .usual_level = 1,
    .highest_level = 12,
    .max_frame_bytes = kUnlimited,
    .writer_bytes = [](int /*level*/, u64 frame_bytes) { return frame_bytes + 512 * kKiB; },
    .make_writer = [](int level) -> std::unique_ptr<FrameWriter> {
      return std::make_unique<Lz4Writer>(level);
    },
    .end_marker = kSkippableEnd,
};

}  // namespace gpusort
