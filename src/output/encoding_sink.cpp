#include "output/encoding_sink.hpp"

#include <functional>

#include "base/errors.hpp"
#include "codec/decoder.hpp"

namespace gpusort {

void verify_frames(const Codec& codec, Bytes frames, u64 bytes) {
  if (!are_frames_sound(codec, frames, bytes))
    fail_verification("the compressed output does not decode to what was sorted");
}

EncodingSink::EncodingSink(const File& file, StageClock& clock, std::optional<ByteOrder> utf16,
                           std::unique_ptr<Compressor> compressor, PiecewiseCrc* checksum,
                           const EncodingRules& rules)
    : file_(file),
      clock_(clock),
      utf16_(utf16),
      compressor_(std::move(compressor)),
      checksum_(checksum),
      rules_(rules),
      in_order_(make_ordered_sink(std::bind_front(&EncodingSink::write_in_turn, this))) {}

void EncodingSink::write(u64 offset, Lease piece) {
  if (compressor_ && !utf16_) {
    std::vector<u8> bytes = encode(piece.data());
    const std::lock_guard lock(mutex_);
    encoded_[offset] = std::move(bytes);
  }
  // The lease stays held, which bounds the size of `encoded_`.
  in_order_->write(offset, std::move(piece));
}

std::vector<u8> EncodingSink::encode(Bytes piece) {
  const auto busy = clock_.busy(Stage::kCodec);
  if (!utf16_) return compress(piece);
  std::vector<u8> text = utf16_->encode(piece);
  return compressor_ ? compress(text) : std::move(text);
}

std::vector<u8> EncodingSink::compress(Bytes bytes) {
  std::vector<u8> frames = compressor_->compress(bytes);
  if (rules_.verifies) verify_frames(compressor_->codec(), frames, bytes.size());
  return frames;
}

void EncodingSink::write_in_turn(u64 offset, const Lease& piece) {
  if (!compressor_ && !utf16_) return store(piece.data());
  std::unique_lock lock(mutex_);
  auto ready = encoded_.extract(offset);
  lock.unlock();
  store(ready ? std::move(ready.mapped()) : encode(piece.data()));
}

void EncodingSink::finish(u64 bytes) {
  in_order_->finish(bytes);
  if (!compressor_ || rules_.leaves_open) return;
  if (bytes == 0) store(compressor_->compress({}));
  store(as_bytes(compressor_->end_marker()));
}

void EncodingSink::store(Bytes bytes) {
  const auto busy = clock_.busy(Stage::kWrite);
  file_.write(bytes);
  file_.start_sync();
  if (checksum_ != nullptr) checksum_->add(stored_bytes_, bytes);
  stored_bytes_ += bytes.size();
}

}  // namespace gpusort
