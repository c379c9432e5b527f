#include "output/gpu_encoding_sink.hpp"

#include <algorithm>
#include <functional>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

BufferRing make_frame_ring(ChunkCompressor& compressor, const Plan& plan) {
  constexpr u64 kLeastBuffers = 2;
  const u64 piece_bytes = std::max(plan.piece_bytes, 2 * tuning::kMinFrameBytes);
  const u64 buffers = std::max(plan.ring_bytes / piece_bytes, kLeastBuffers);
  return {compressor.make_staging(buffers * piece_bytes), piece_bytes};
}

}  // namespace

GpuEncodingSink::GpuEncodingSink(std::unique_ptr<Sink> target, const Codec& codec, const Plan& plan,
                                 const EncodingRules& rules, StageClock& clock)
    : codec_(codec),
      chunking_(*codec.chunking),
      rules_(rules),
      compressor_(make_chunk_compressor(plan.budget.devices.front(), chunking_,
                                        plan.budget.encoder_gpu_bytes, gpu_memory_, clock)),
      ring_(make_frame_ring(*compressor_, plan)),
      target_(std::move(target)),
      writers_(plan.budget.threads),
      in_order_(make_ordered_sink(std::bind_front(&GpuEncodingSink::add_to_tray, this))) {}

void GpuEncodingSink::write(u64 offset, Lease piece) {
  std::vector<CompressedChunk> chunks;
  for (Bytes rest = piece.data(); !rest.empty(); rest = rest.subspan(chunks.back().size)) {
    const Bytes chunk = rest.first(std::min<u64>(rest.size(), chunking_.chunk_bytes));
    chunks.push_back({static_cast<u32>(chunk.size()), chunking_.checksum(chunk)});
  }
  {
    const std::lock_guard lock(mutex_);
    checksums_[offset] = std::move(chunks);
  }
  in_order_->write(offset, std::move(piece));
}

void GpuEncodingSink::add_to_tray(u64 offset, const Lease& piece) {
  std::unique_lock lock(mutex_);
  const auto summed = checksums_.extract(offset);
  lock.unlock();
  Bytes bytes = piece.data();
  for (std::span<const CompressedChunk> rest = summed.mapped(); !rest.empty();) {
    std::vector<CompressedChunk>& held = trays_[filling_].chunks;
    const auto added = rest.first(std::min(rest.size(), compressor_->tray_chunks() - held.size()));
    const Bytes part = bytes.first(std::min(bytes.size(), added.size() * chunking_.chunk_bytes));
    compressor_->upload(filling_, held.size() * chunking_.chunk_bytes, part);
    held.insert(held.end(), added.begin(), added.end());
    rest = rest.subspan(added.size());
    bytes = bytes.subspan(part.size());
    if (held.size() == compressor_->tray_chunks()) switch_trays();
  }
}

void GpuEncodingSink::switch_trays() {
  trays_[filling_].compressing.run(compressing_thread_,
                                   [this, tray = filling_] { compress(tray); });
  filling_ = (filling_ + 1) % ChunkCompressor::kTrays;
  trays_[filling_].compressing.wait();
}

void GpuEncodingSink::compress(unsigned tray) {
  std::vector<CompressedChunk> chunks = std::exchange(trays_[tray].chunks, {});
  if (chunks.empty()) return;
  compressor_->compress(tray, chunks);
  std::vector<ChunkFrame> frames(chunks.size());
  std::ranges::transform(chunks, frames.begin(), chunking_.frame);
  compressor_->pack(tray, frames);
  store(chunks, frames);
}

void GpuEncodingSink::store(std::span<const CompressedChunk> chunks,
                            std::span<const ChunkFrame> frames) {
  struct PieceOfFrames {
    u64 offset = 0;
    u64 size = 0;
    u64 decoded_size = 0;
  };
  std::vector<PieceOfFrames> groups(1);
  for (u64 i = 0; i < frames.size(); ++i) {
    if (groups.back().size + frames[i].size() > ring_.buffer_bytes())
      groups.push_back({groups.back().offset + groups.back().size});
    groups.back().size += frames[i].size();
    groups.back().decoded_size += chunks[i].size;
  }
  const u64 begin = stored_bytes_;
  stored_bytes_ += groups.back().offset + groups.back().size;
  target_->reserve(stored_bytes_);

  TaskGroup writes;
  for (const PieceOfFrames& group : groups) {
    // Buffers are taken in order, since a target that writes in order holds the later ones.
    writes.run(writers_, [&, piece = ring_.acquire()]() mutable {
      piece.set_data(0, group.size);
      compressor_->download(group.offset, piece.data());
      if (rules_.verifies) verify_frames(codec_, piece.data(), group.decoded_size);
      target_->write(begin + group.offset, std::move(piece));
    });
    writes.check();
  }
  writes.wait();
}

void GpuEncodingSink::store(Bytes bytes) {
  Lease piece = ring_.acquire();
  piece.set_data(0, bytes.size());
  std::ranges::copy(bytes, piece.data().begin());
  target_->reserve(stored_bytes_ + bytes.size());
  target_->write(std::exchange(stored_bytes_, stored_bytes_ + bytes.size()), std::move(piece));
}

void GpuEncodingSink::flush() {
  in_order_->flush();
  switch_trays();
  for (Tray& tray : trays_) tray.compressing.wait();
  target_->flush();
}

void GpuEncodingSink::finish(u64 bytes) {
  flush();
  if (!rules_.leaves_open) {
    if (bytes == 0) store(codec_.make_writer(codec_.usual_level)->compress({}));
    store(as_bytes(codec_.end_marker));
  }
  target_->finish(stored_bytes_);
}

}  // namespace gpusort
