#include "base/byte_stream.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpusort {
namespace {

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::vector<Bytes> parts) : parts_(std::move(parts)) {}

  u64 read(MutableBytes target) override {
    const auto rest = std::ranges::find_if_not(parts_, &Bytes::empty);
    return rest != parts_.end() ? take_front(*rest, target) : 0;
  }

 private:
  std::vector<Bytes> parts_;
};

}  // namespace

std::unique_ptr<ByteStream> make_memory_stream(std::vector<Bytes> parts) {
  return std::make_unique<MemoryStream>(std::move(parts));
}

u64 take_front(Bytes& source, MutableBytes target) {
  const u64 count = std::min(source.size(), target.size());
  std::ranges::copy(source.first(count), target.begin());
  source = source.subspan(count);
  return count;
}

void Lookahead::fetch(u64 bytes) {
  if (begin_ + bytes > buffer_.size()) {
    if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, held());
    end_ -= std::exchange(begin_, 0);
    if (bytes > buffer_.size()) buffer_.resize(bytes);
  }
  const u64 count = source_->read(MutableBytes(buffer_).subspan(end_));
  end_ += count;
  has_met_end_ = count == 0;
}

Bytes Lookahead::peek(u64 bytes) {
  // Grow the buffer as data arrives, since `bytes` may be far more than the stream holds.
  while (held() < bytes && !has_met_end_) fetch(std::min(bytes, 2 * held() + 64 * kKiB));
  return Bytes(buffer_).subspan(begin_, std::min(bytes, held()));
}

Bytes Lookahead::peek_some() {
  if (held() == 0 && !has_met_end_) fetch(128 * kKiB);
  return peek(held());
}

void Lookahead::skip(u64 bytes) {
  begin_ += bytes;
  consumed_ += bytes;
}

u64 Lookahead::read(MutableBytes target) {
  if (held() > 0 || has_met_end_) {
    const Bytes bytes = peek(std::min<u64>(held(), target.size()));
    std::ranges::copy(bytes, target.begin());
    skip(bytes.size());
    return bytes.size();
  }
  buffer_ = std::vector<u8>();
  begin_ = end_ = 0;
  const u64 count = source_->read(target);
  consumed_ += count;
  has_met_end_ = count == 0;
  return count;
}

}  // namespace gpusort
