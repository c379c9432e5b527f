// Compression on a GPU, by NVIDIA's nvCOMP. That library is loaded if it is installed.
#pragma once

#include <memory>
#include <span>

#include "base/memory.hpp"
#include "base/stage_clock.hpp"
#include "codec/chunking.hpp"

namespace gpusort {

/// Compresses a *tray* of chunks at a time. It has two trays, so that one can be filled while the
/// other is compressed. All calls return when their work is done.
class ChunkCompressor {
 public:
  static constexpr unsigned kTrays = 2;

  virtual ~ChunkCompressor() = default;

  /// How many chunks a tray holds. The place of chunk i starts at i times `chunk_bytes`.
  [[nodiscard]] virtual u64 tray_chunks() const = 0;
  /// Host memory that it copies to at full speed.
  [[nodiscard]] virtual std::unique_ptr<Region> make_staging(u64 bytes) = 0;

  /// May run beside the other calls, if they are for the other tray.
  virtual void upload(unsigned tray, u64 offset, Bytes bytes) = 0;
  /// Compresses the first chunks of `tray`. It reads their sizes, and fills in what it made of
  /// them.
  virtual void compress(unsigned tray, std::span<CompressedChunk> chunks) = 0;
  /// Joins the frames of the chunks that it has just compressed.
  virtual void pack(unsigned tray, std::span<const ChunkFrame> frames) = 0;
  /// Copies from the joined frames. Thread-safe.
  virtual void download(u64 offset, MutableBytes target) = 0;
};

[[nodiscard]] bool has_nvcomp();

// These need `has_nvcomp()`, and a GPU that was started.
/// The least of the GPU's memory with which a compressor is of use.
[[nodiscard]] u64 least_compressor_bytes(int device, const Chunking& chunking);
/// It takes at most `gpu_bytes`, which must not be less than that. The references must outlive it.
[[nodiscard]] std::unique_ptr<ChunkCompressor> make_chunk_compressor(int device,
                                                                     const Chunking& chunking,
                                                                     u64 gpu_bytes,
                                                                     MemoryMeter& gpu_memory,
                                                                     StageClock& clock);

}  // namespace gpusort
