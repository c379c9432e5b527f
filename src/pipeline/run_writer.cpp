#include "pipeline/run_writer.hpp"

#include <algorithm>
#include <deque>

#include "pipeline/packing/store_extents.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// Returns the blocks between `starts`, with extents of even size that have no place yet.
std::vector<Block> blocks_between(const std::vector<BlockStart>& starts, u64 max_extent) {
  std::vector<Block> blocks(starts.size() - 1);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const u64 bytes = starts[i + 1].offset - starts[i].offset;
    blocks[i].volume = {bytes, starts[i + 1].rank - starts[i].rank, starts[i].key_bytes};
    const u64 step = ceil_div(bytes, ceil_div(bytes, max_extent));
    for (u64 done = 0; done < bytes; done += step)
      blocks[i].extents.push_back({.raw_size = std::min(step, bytes - done)});
  }
  return blocks;
}

}  // namespace

void RunWriter::append(Batch& batch, Worker& worker) {
  std::deque<Shipment> shipments;
  for (u64 offset = 0; offset < batch.bytes(); offset = shipments.back().starts.back().offset) {
    send(batch, worker, offset, shipments.emplace_back());
    for (; shipments.size() > 1; shipments.pop_front()) add_to_index(batch, shipments.front());
  }
  if (!shipments.empty()) add_to_index(batch, shipments.front());
}

void RunWriter::send(Batch& batch, Worker& worker, u64 offset, Shipment& shipment) {
  const Plan& plan = session_.plan;
  shipment.starts = batch.block_starts(offset, plan.block_bytes);
  const u64 bytes = shipment.starts.back().offset - offset;
  const std::optional<Packing> on_gpu =
      session_.packing.choose(batch, offset, bytes, session_.seconds_per_byte());
  const bool uses_nvcomp = on_gpu.value_or(Packing::kRaw) != Packing::kRaw;
  shipment.blocks = blocks_between(
      shipment.starts,
      std::min(plan.extent_bytes, uses_nvcomp ? tuning::kGpuExtentBytes : kUnlimited));

  Storing storing{session_, batch, worker, offset, {}, shipment.storing};
  for (Block& block : shipment.blocks) {
    for (Extent& extent : block.extents) storing.extents.push_back(&extent);
  }
  on_gpu ? store_through_trays(storing, *on_gpu) : store_through_host(storing);
}

void RunWriter::add_to_index(Batch& batch, Shipment& shipment) {
  shipment.storing.wait();
  for (std::size_t i = 0; i < shipment.blocks.size(); ++i) {
    const BlockStart& start = shipment.starts[i];
    index_.add(
        shipment.blocks[i], start.key_size,
        {start.key_head, std::min(start.key_size, kKeyHeadBytes)},
        [&](u32 depth, MutableBytes target) { batch.read_key(start.rank, depth, target); },
        start.shared_bytes);
  }
}

}  // namespace gpusort
