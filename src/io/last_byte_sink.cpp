#include <mutex>
#include <utility>

#include "io/sink.hpp"

namespace gpusort {
namespace {

/// Holds back the piece that lies furthest on, for which no other piece waits.
class LastByteSink final : public Sink {
 public:
  LastByteSink(std::unique_ptr<Sink> target, u8 last) : target_(std::move(target)), last_(last) {}

  void reserve(u64 bytes) override { target_->reserve(bytes); }

  void write(u64 offset, Lease piece) override {
    {
      const std::lock_guard lock(mutex_);
      if (offset >= held_offset_) {
        std::swap(offset, held_offset_);
        std::swap(piece, held_);
      }
    }
    if (piece.size() > 0) target_->write(offset, std::move(piece));
  }

  void flush() override {
    release();
    target_->flush();
  }

  void finish(u64 bytes) override {
    if (held_.size() > 0) held_.data().back() = last_;
    release();
    target_->finish(bytes);
  }

 private:
  void release() {
    if (held_.size() > 0) target_->write(held_offset_, std::exchange(held_, {}));
  }

  const std::unique_ptr<Sink> target_;
  const u8 last_;
  std::mutex mutex_;
  u64 held_offset_ = 0;
  Lease held_;
};

}  // namespace

std::unique_ptr<Sink> make_last_byte_sink(std::unique_ptr<Sink> target, u8 last) {
  return std::make_unique<LastByteSink>(std::move(target), last);
}

}  // namespace gpusort
