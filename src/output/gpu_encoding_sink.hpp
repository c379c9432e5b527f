#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "codec/codec.hpp"
#include "gpu/chunk_compressor.hpp"
#include "output/encoding_sink.hpp"
#include "plan/plan.hpp"

namespace gpusort {

/// Compresses an output on a GPU: pieces ─▶ tray ─▶ frames ─▶ target. The threads that call `write`
/// compute the checksums, and one tray is filled while the other is compressed and written.
class GpuEncodingSink final : public ResizingSink {
 public:
  /// It takes the memory that `plan` has set aside for it.
  GpuEncodingSink(std::unique_ptr<Sink> target, const Codec& codec, const Plan& plan,
                  const EncodingRules& rules, StageClock& clock);

  void write(u64 offset, Lease piece) override;
  void flush() override;
  void finish(u64 bytes) override;

  [[nodiscard]] u64 stored_bytes() const override { return stored_bytes_; }
  [[nodiscard]] u64 peak_gpu_bytes() const override { return gpu_memory_.peak(); }

 private:
  struct Tray {
    std::vector<CompressedChunk> chunks;
    TaskGroup compressing;
  };

  void add_to_tray(u64 offset, const Lease& piece);
  /// Starts to compress the tray that is being filled, and waits until the other is free.
  void switch_trays();
  void compress(unsigned tray);
  /// Writes the frames that were just packed, in pieces of whole frames.
  void store(std::span<const CompressedChunk> chunks, std::span<const ChunkFrame> frames);
  void store(Bytes bytes);

  const Codec& codec_;
  const Chunking& chunking_;
  const EncodingRules rules_;
  MemoryMeter gpu_memory_;
  const std::unique_ptr<ChunkCompressor> compressor_;
  BufferRing ring_;
  const std::unique_ptr<Sink> target_;
  u64 stored_bytes_ = 0;
  std::mutex mutex_;
  std::map<u64, std::vector<CompressedChunk>> checksums_;  // By the offsets of their pieces.
  ThreadPool writers_;
  ThreadPool compressing_thread_{1};
  unsigned filling_ = 0;
  std::array<Tray, ChunkCompressor::kTrays> trays_;
  const std::unique_ptr<Sink> in_order_;
};

}  // namespace gpusort
