#include "codec/bzip2/bzip2.hpp"

#include <bzlib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "base/errors.hpp"
#include "codec/bzip2/bzip2_header.hpp"

namespace gpusort {
namespace {

class Bzip2Writer final : public FrameWriter {
 public:
  explicit Bzip2Writer(int level) : level_(level) {}

  Bytes compress(Bytes data) override {
    if (data.empty()) return as_bytes(kBzip2End);
    // libbz2 grows data by at most 1% and 600 bytes. The first byte is for the promise.
    auto size = static_cast<unsigned>(data.size() + data.size() / 100 + 600);
    scratch_.resize(std::max<u64>(scratch_.size(), 1 + size));
    const int result = BZ2_bzBuffToBuffCompress(
        reinterpret_cast<char*>(&scratch_[1]), &size, const_cast<char*>(as_text(data).data()),
        static_cast<unsigned>(data.size()), level_, /*verbosity=*/0, /*workFactor=*/0);
    if (result == BZ_MEM_ERROR) throw std::bad_alloc();
    expect(result == BZ_OK, "libbz2 accepts our settings and buffers");
    const MutableBytes stream = MutableBytes(scratch_).first(1 + size);
    insert_bzip2_promise(stream);
    return stream;
  }

 private:
  const int level_;
  std::vector<u8> scratch_;
};

/// libbz2 takes 8 bytes for each byte of a block, and touches only as many as the data fills.
u64 bzip2_writer_bytes(int level, u64 frame_bytes) {
  return frame_bytes + 8 * std::min(frame_bytes, bzip2_block_bytes(level)) + 512 * kKiB;
}

}  // namespace

constexpr Codec kBzip2Codec{
    .id = Compression::kBzip2,
    .name = "bzip2",
    .suffix = ".bz2",
    .has_magic = has_bzip2_magic,
    .first_window = bzip2_window,
    .make_reader = make_bzip2_reader,
    .usual_level = 9,
    .highest_level = 9,
    .max_frame_bytes = kGiB,  // libbz2 counts in 32 bits.
    .writer_bytes = bzip2_writer_bytes,
    .make_writer = [](int level) -> std::unique_ptr<FrameWriter> {
      return std::make_unique<Bzip2Writer>(level);
    },
    .end_marker = kBzip2End,
};

}  // namespace gpusort
