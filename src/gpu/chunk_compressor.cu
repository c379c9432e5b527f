#include "gpu/chunk_compressor.hpp"

#include <algorithm>
#include <vector>

#include "base/arena.hpp"
#include "base/errors.hpp"
#include "gpu/gpu_executor.cuh"
#include "gpu/nvcomp.hpp"
#include "gpu/regions.hpp"

namespace gpusort {
namespace {

/// Where the chunks of a tray lie, and what nvCOMP needs to know of each.
struct ChunkTable {
  u64 chunk_bytes;
  u64 slot_bytes;  ///< The room for a compressed chunk.
  u8* slots;
  const void** sources;
  void** targets;
  std::size_t* sizes;
  std::size_t* compressed_sizes;
  int* statuses;
  CompressedChunk* chunks;
  ChunkFrame* frames;
  u64* frame_starts;
};

/// One block copies each frame.
__global__ void __launch_bounds__(kBlockThreads)
    pack_kernel(const ChunkTable table, const u8* tray, u8* packed) {
  const u64 chunk = blockIdx.x;
  const ChunkFrame& frame = table.frames[chunk];
  const u8* body = frame.body_offset + (frame.is_raw ? tray + chunk * table.chunk_bytes
                                                     : table.slots + chunk * table.slot_bytes);
  const u32 body_end = frame.front_size + frame.body_size;
  u8* out = packed + table.frame_starts[chunk];
  for (u32 i = threadIdx.x; i < frame.size(); i += kBlockThreads) {
    out[i] = i < frame.front_size ? frame.front[i]
             : i < body_end       ? body[i - frame.front_size]
                                  : frame.back[i - body_end];
  }
}

void describe_chunks(const Stream& stream, const ChunkTable& table, const u8* tray, u64 count) {
  launch_for_each(stream, count, [=] __device__(u64 i) {
    table.sources[i] = tray + i * table.chunk_bytes;
    table.targets[i] = table.slots + i * table.slot_bytes;
    table.sizes[i] = table.chunks[i].size;
    table.statuses[i] = 0;
  });
}

void collect_results(const Stream& stream, const ChunkTable& table, u64 count) {
  launch_for_each(stream, count, [=] __device__(u64 i) {
    CompressedChunk& chunk = table.chunks[i];
    chunk.compressed_size = static_cast<u32>(table.compressed_sizes[i]);
    for (u32 j = 0; j < sizeof chunk.head; ++j)
      chunk.head[j] = table.slots[i * table.slot_bytes + j];
  });
}

std::vector<Lane> download_lanes(const Device& device) {
  std::vector<Lane> lanes;
  for (unsigned i = 0; i < 2; ++i) lanes.push_back({Stream(device)});
  return lanes;
}

/// The sizes that nvCOMP asks for. Its scratch memory has a large fixed part, which depends on the
/// current GPU.
struct TraySizes {
  explicit TraySizes(const Chunking& chunking)
      : nvcomp(*Nvcomp::find(chunking.algorithm)), chunk_bytes(chunking.chunk_bytes) {}

  u64 slot_bytes() const {
    std::size_t most = 0;
    check_nvcomp(nvcomp.most_compressed_bytes(chunk_bytes, nvcomp.options, &most));
    return round_up(most, 256);
  }

  u64 scratch_bytes(u64 chunks) const {
    std::size_t bytes = 0;
    check_nvcomp(
        nvcomp.scratch_bytes(chunks, chunk_bytes, nvcomp.options, &bytes, chunks * chunk_bytes));
    return bytes;
  }

  u64 memory_bytes(u64 chunks) const {
    constexpr u64 kTableBytesPerChunk = 256;
    constexpr u64 kPaddingBytes = 16 * kKiB;
    const u64 each =
        (ChunkCompressor::kTrays + 1) * chunk_bytes + slot_bytes() + kTableBytesPerChunk;
    return round_up(chunks * each + scratch_bytes(chunks) + kPaddingBytes, kHugePageBytes);
  }

  const Nvcomp& nvcomp;
  const u64 chunk_bytes;
};

class NvcompCompressor final : public ChunkCompressor {
 public:
  NvcompCompressor(const Device& device, const Chunking& chunking, u64 gpu_bytes,
                   MemoryMeter& gpu_memory, StageClock& clock)
      : nvcomp_(*Nvcomp::find(chunking.algorithm)),
        clock_(clock),
        kernels_(device),
        uploads_(device),
        downloads_(download_lanes(device)),
        table_{.chunk_bytes = chunking.chunk_bytes} {
    const DeviceScope scope(device);
    const TraySizes sizes(chunking);
    table_.slot_bytes = sizes.slot_bytes();
    tray_chunks_ = kMaxTrayBytes / table_.chunk_bytes;
    while (tray_chunks_ > 0 && sizes.memory_bytes(tray_chunks_) > gpu_bytes)
      tray_chunks_ = tray_chunks_ * 7 / 8;
    expect(tray_chunks_ > 0, "the GPU has room for a chunk");
    scratch_size_ = sizes.scratch_bytes(tray_chunks_);
    memory_ = std::make_unique<Arena>(
        make_device_region(kernels_, gpu_memory, sizes.memory_bytes(tray_chunks_)));
    divide_memory();
  }

  u64 tray_chunks() const override { return tray_chunks_; }

  std::unique_ptr<Region> make_staging(u64 bytes) override {
    return make_pinned_region(kernels_.device(), host_memory_, bytes);
  }

  void upload(unsigned tray, u64 offset, Bytes bytes) override {
    const auto busy = clock_.busy(Stage::kUpload);
    uploads_.copy(trays_[tray] + offset, bytes.data(), bytes.size());
  }

  void compress(unsigned tray, std::span<CompressedChunk> chunks) override {
    const DeviceScope scope(kernels_.device());
    const auto busy = clock_.busy(Stage::kCodec);
    kernels_.copy(table_.chunks, chunks.data(), chunks.size_bytes());
    describe_chunks(kernels_, table_, trays_[tray], chunks.size());
    check_nvcomp(nvcomp_.compress(table_.sources, table_.sizes, table_.chunk_bytes, chunks.size(),
                                  scratch_, scratch_size_, table_.targets, table_.compressed_sizes,
                                  nvcomp_.options, table_.statuses, kernels_.get()));
    collect_results(kernels_, table_, chunks.size());
    kernels_.copy(chunks.data(), table_.chunks, chunks.size_bytes());
    std::vector<int> statuses(chunks.size());
    kernels_.copy(statuses.data(), table_.statuses, statuses.size() * sizeof(int));
    std::ranges::for_each(statuses, check_nvcomp);
  }

  void pack(unsigned tray, std::span<const ChunkFrame> frames) override {
    const DeviceScope scope(kernels_.device());
    const auto busy = clock_.busy(Stage::kCodec);
    std::vector<u64> starts = {0};
    for (const ChunkFrame& frame : frames) starts.push_back(starts.back() + frame.size());
    kernels_.copy(table_.frames, frames.data(), frames.size_bytes());
    kernels_.copy(table_.frame_starts, starts.data(), frames.size() * sizeof(u64));
    pack_kernel<<<static_cast<unsigned>(frames.size()), kBlockThreads, 0, kernels_.get()>>>(
        table_, trays_[tray], packed_);
    check(cudaGetLastError());
    kernels_.finish();
  }

  void download(u64 offset, MutableBytes target) override {
    const ObjectPool<Lane>::Handle lane = downloads_.take();
    const auto busy = clock_.busy(Stage::kDownload);
    lane->stream.copy(target.data(), packed_ + offset, target.size());
  }

 private:
  /// nvCOMP gains little from more at a time, and the last tray overlaps with nothing.
  static constexpr u64 kMaxTrayBytes = 256 * kMiB;

  void divide_memory() {
    const auto take = [&]<class T>(T*& array, u64 each = 1) {
      array = memory_->take<T>(tray_chunks_ * each);
    };
    for (u8*& tray : trays_) take(tray, table_.chunk_bytes);
    take(packed_, table_.chunk_bytes + Chunking::kMaxGrowth);
    take(table_.slots, table_.slot_bytes);
    take(table_.sources);
    take(table_.targets);
    take(table_.sizes);
    take(table_.compressed_sizes);
    take(table_.statuses);
    take(table_.chunks);
    take(table_.frames);
    take(table_.frame_starts);
    scratch_ = memory_->take<u8>(scratch_size_);
  }

  const Nvcomp& nvcomp_;
  StageClock& clock_;
  MemoryMeter host_memory_;
  Stream kernels_;
  Stream uploads_;
  ObjectPool<Lane> downloads_;
  u64 tray_chunks_ = 0;
  std::unique_ptr<Arena> memory_;
  ChunkTable table_;
  u8* trays_[kTrays] = {};
  u8* packed_ = nullptr;
  u8* scratch_ = nullptr;
  u64 scratch_size_ = 0;
};

}  // namespace

u64 least_compressor_bytes(int device, const Chunking& chunking) {
  constexpr u64 kLeastChunks = 256;  // With fewer at a time it is no faster than the host.
  const DeviceScope scope{Device(device)};
  return TraySizes(chunking).memory_bytes(kLeastChunks);
}

std::unique_ptr<ChunkCompressor> make_chunk_compressor(int device, const Chunking& chunking,
                                                       u64 gpu_bytes, MemoryMeter& gpu_memory,
                                                       StageClock& clock) {
  return std::make_unique<NvcompCompressor>(Device(device), chunking, gpu_bytes, gpu_memory, clock);
}

}  // namespace gpusort
