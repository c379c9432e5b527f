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

/// A sink that stores other bytes than it takes.
class ResizingSink : public Sink {
 public:
  /// The bytes written to the file. Call it after `flush` or `finish`.
  [[nodiscard]] virtual u64 stored_bytes() const = 0;
  [[nodiscard]] virtual u64 peak_gpu_bytes() const { return 0; }
};

struct EncodingRules {
  /// Whether a compressed stream gets no end marker, so that more can be appended.
  bool leaves_open = false;
  bool verifies = false;  ///< Whether frames are decoded again before they are written.
};

/// Throws as a failed verification does, unless `are_frames_sound`.
void verify_frames(const Codec& codec, Bytes frames, u64 bytes);

/// Writes an output in order, perhaps as UTF-16 or compressed. Each piece is compressed on the
/// thread that calls `write`.
class EncodingSink final : public ResizingSink {
 public:
  /// Adds the stored bytes to `checksum`, unless that is null.
  EncodingSink(const File& file, StageClock& clock, std::optional<ByteOrder> utf16,
               std::unique_ptr<Compressor> compressor, PiecewiseCrc* checksum,
               const EncodingRules& rules);

  void write(u64 offset, Lease piece) override;
  void flush() override { in_order_->flush(); }
  void finish(u64 bytes) override;

  [[nodiscard]] u64 stored_bytes() const override { return stored_bytes_; }

 private:
  [[nodiscard]] std::vector<u8> encode(Bytes piece);
  [[nodiscard]] std::vector<u8> compress(Bytes bytes);
  void write_in_turn(u64 offset, const Lease& piece);
  void store(Bytes bytes);

  const File& file_;
  StageClock& clock_;
  std::optional<Utf16Encoder> utf16_;  // It must see the pieces in order.
  const std::unique_ptr<Compressor> compressor_;
  PiecewiseCrc* const checksum_;
  const EncodingRules rules_;
  std::mutex mutex_;
  std::map<u64, std::vector<u8>> encoded_;  // By the offsets of their pieces.
  u64 stored_bytes_ = 0;
  const std::unique_ptr<Sink> in_order_;
};

}  // namespace gpusort
