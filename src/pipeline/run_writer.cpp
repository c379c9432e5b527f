#include "pipeline/run_writer.hpp"

#include <algorithm>
#include <cstring>

#include "run/checksum.hpp"

namespace gpusort {
namespace {

/// Returns the blocks between `starts`, with extents that have a size and no place yet.
std::vector<Block> blocks_between(const std::vector<BlockStart>& starts, u64 max_extent) {
  std::vector<Block> blocks(starts.size() - 1);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const u64 bytes = starts[i + 1].offset - starts[i].offset;
    blocks[i].volume = {bytes, starts[i + 1].rank - starts[i].rank, starts[i].key_bytes};
    for (u64 done = 0; done < bytes; done += max_extent) {
      blocks[i].extents.push_back({.raw_size = std::min(max_extent, bytes - done)});
    }
  }
  return blocks;
}

/// Compresses and checksums the extents of `piece` where they lie, then closes the gaps.
void pack(Session& session, const std::vector<Extent*>& extents, Lease& piece) {
  std::vector<u8*> starts = {piece.data().data()};
  for (const Extent* extent : extents) starts.push_back(starts.back() + extent->raw_size);

  // Sharing a piece among threads frees its buffer sooner, which matters where buffers are few.
  const double seconds_per_byte = session.spill.seconds_per_byte();
  const u64 grain = ceil_div(extents.size() * kMiB, std::max<u64>(piece.size(), 1));
  session.pool.for_ranges(extents.size(), grain, [&](u64 begin, u64 end) {
    for (u64 i = begin; i < end; ++i) {
      Extent& extent = *extents[i];
      extent.place.size = session.codec.shrink({starts[i], extent.raw_size}, seconds_per_byte);
      const auto busy = session.clock.busy(Stage::kChecksum);
      extent.checksum = checksum({starts[i], extent.place.size});
    }
  });

  u8* next = starts.front();
  for (std::size_t i = 0; i < extents.size(); next += extents[i++]->place.size) {
    if (next != starts[i]) std::memmove(next, starts[i], extents[i]->place.size);
  }
  piece.set_data(0, next - starts.front());
}

/// Gathers, packs and writes `extents` as one piece. They are consecutive in the batch's result,
/// from `offset` on.
void store_piece(Session& session, const Batch& batch, u64 offset,
                 const std::vector<Extent*>& extents, Lease piece) {
  batch.gather(offset, piece.data());
  pack(session, extents, piece);

  const Place written = session.spill.write(std::move(piece));
  u64 next = written.offset;
  for (Extent* extent : extents) {
    extent->place = {written.file, next, extent->place.size};
    next += extent->place.size;
  }
  extents.back()->padding = written.offset + written.size - next;
}

}  // namespace

void RunWriter::append(Batch& batch) {
  for (u64 offset = 0; offset < batch.bytes();) {
    const std::vector<BlockStart> starts = batch.block_starts(offset, session_.plan.block_bytes);
    std::vector<Block> blocks = blocks_between(starts, session_.plan.extent_bytes);
    store(batch, offset, blocks);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const BlockStart& start = starts[i];
      index_.add(
          blocks[i], start.key_size, {start.key_head, std::min(start.key_size, kKeyHeadBytes)},
          [&](u32 depth, MutableBytes target) { batch.read_key(start.rank, depth, target); });
    }
    offset = starts.back().offset;
  }
}

void RunWriter::store(const Batch& batch, u64 offset, std::vector<Block>& blocks) {
  TaskGroup tasks;
  std::vector<Extent*> extents;
  u64 bytes = 0;
  const auto send_piece = [&] {
    Lease piece = session_.outgoing->acquire();
    piece.set_data(0, bytes);
    tasks.check();
    tasks.run(session_.pool, [this, &batch, offset, extents = std::exchange(extents, {}),
                              piece = std::move(piece)]() mutable {
      store_piece(session_, batch, offset, extents, std::move(piece));
    });
    offset += std::exchange(bytes, 0);
  };
  for (Block& block : blocks) {
    for (Extent& extent : block.extents) {
      if (bytes + extent.raw_size > session_.plan.piece_bytes) send_piece();
      extents.push_back(&extent);
      bytes += extent.raw_size;
    }
  }
  send_piece();
  tasks.wait();
}

}  // namespace gpusort
