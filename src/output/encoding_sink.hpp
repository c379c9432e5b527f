#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "codec/compressor.hpp"
#include "codec/crc.hpp"
#include "codec/utf16.hpp"
#include "io/sink.hpp"

namespace gpusort {

/// Writes an output in order, perhaps as UTF-16 or compressed. Each piece is compressed on the
/// thread that calls `write`.
class EncodingSink final : public Sink {
 public:
  /// Adds the stored bytes to `checksum`, unless that is null. With `leaves_open`, a compressed
  /// stream gets no end marker, so that more can be appended.
  EncodingSink(const File& file, StageClock& clock, std::optional<ByteOrder> utf16,
               std::unique_ptr<Compressor> compressor, PiecewiseCrc* checksum, bool leaves_open);

  void write(u64 offset, Lease piece) override;
  void flush() override { in_order_->flush(); }
  void finish(u64 bytes) override;

  /// The bytes written to the file. Call it after `finish`.
  [[nodiscard]] u64 stored_bytes() const { return stored_bytes_; }

 private:
  [[nodiscard]] std::vector<u8> encode(Bytes piece);
  void write_in_turn(u64 offset, const Lease& piece);
  void store(Bytes bytes);

  const File& file_;
  StageClock& clock_;
  std::optional<Utf16Encoder> utf16_;  // It must see the pieces in order.
  const std::unique_ptr<Compressor> compressor_;
  PiecewiseCrc* const checksum_;
  const bool leaves_open_;
  std::mutex mutex_;
  std::map<u64, std::vector<u8>> encoded_;  // By the offsets of their pieces.
  u64 stored_bytes_ = 0;
  const std::unique_ptr<Sink> in_order_;
};

}  // namespace gpusort
