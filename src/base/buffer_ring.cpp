#include "base/buffer_ring.hpp"

#include <algorithm>

namespace gpusort {

void Lease::GiveBack::operator()(u8* buffer) const {
  if (ring == nullptr) return;
  const std::lock_guard lock(ring->mutex_);
  ring->free_.push_back(buffer);
  ring->returned_.notify_one();
}

BufferRing::BufferRing(std::unique_ptr<Region> memory, u64 buffer_bytes)
    : memory_(std::move(memory)), buffer_bytes_(buffer_bytes) {
  free_.reserve(memory_->capacity() / buffer_bytes);  // So that giving back cannot fail.
}

Lease BufferRing::acquire() {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return has_free(); });
  return take();
}

std::optional<Lease> BufferRing::try_acquire() {
  const std::lock_guard lock(mutex_);
  if (!has_free()) return std::nullopt;
  return take();
}

Lease BufferRing::try_adopt(Lease piece) {
  if (owns(piece) || piece.size() > buffer_bytes_) return piece;
  std::optional<Lease> own = try_acquire();
  if (!own) return piece;
  own->set_data(0, piece.size());
  std::ranges::copy(piece.data(), own->data().begin());
  return std::move(*own);
}

bool BufferRing::is_idle() {
  const std::lock_guard lock(mutex_);
  return free_.size() * buffer_bytes_ == handed_out_bytes_;
}

void BufferRing::wait_until_idle() {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return free_.size() * buffer_bytes_ == handed_out_bytes_; });
}

bool BufferRing::has_free() const {
  return !free_.empty() || handed_out_bytes_ + buffer_bytes_ <= memory_->capacity();
}

Lease BufferRing::take() {
  if (free_.empty()) {
    memory_->commit(handed_out_bytes_ + buffer_bytes_);
    free_.push_back(memory_->data() + handed_out_bytes_);
    handed_out_bytes_ += buffer_bytes_;
  }
  u8* buffer = free_.back();
  free_.pop_back();
  return {*this, buffer, buffer_bytes_};
}

}  // namespace gpusort
