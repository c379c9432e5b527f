#include "pipeline/window_loader.hpp"

#include <algorithm>

#include "pipeline/packing/host_unpacking.hpp"
#include "run/store/checksum.hpp"

namespace gpusort {
namespace {

/// Every tray takes at least this many extents at a time.
constexpr u64 kExtentsPerCall = 256;

}  // namespace

std::unique_ptr<Batch> open_window(Session& session, const Address& address, u64 bytes,
                                   std::span<const u64> anchors) {
  const Schema& schema = session.rules.schema;
  return address.worker->open(session.rules,
                              {.data = address.data,
                               .size = bytes,
                               .counted_bytes = schema.groups.counts ? bytes : 0,
                               .anchors = anchors,
                               .is_tagged = schema.tag != Tag::kNone},
                              address.load);
}

std::vector<u64> anchors_of(const Window& window) {
  std::vector<u64> anchors;
  for (u64 offset = 0; const Block& block : window.blocks) {
    add_anchor(anchors, std::exchange(offset, offset + block.volume.bytes));
  }
  return anchors;
}

void WindowLoader::load(const Window& window, const Address& target,
                        const std::optional<Address>& earlier) {
  std::vector<Address> targets = {target};
  for (const Block& block : window.blocks) targets.push_back(targets.back() + block.volume.bytes);
  // Reading a block again is faster than a small copy from another GPU.
  const bool shares = earlier && earlier->worker == target.worker;
  const auto held = std::span(window.shared).first(shares ? window.shared.size() : 0);
  std::vector<Read> reads = plan_reads(window, held, targets,
                                       SpillStore::max_read(ring_.buffer_bytes()), kExtentsPerCall);

  const auto for_host = std::ranges::stable_partition(reads, [&](const Read& read) {
    return std::ranges::all_of(read.extents, [&](const Extent* extent) {
      return session_.packing.can_unpack(extent->packing);
    });
  });
  if (!for_host.empty()) {
    unpacking_.wait();  // The window before may still take blocks from this load.
    unpack_on_host(session_, ring_, for_host);
  }
  unpack_through_trays(std::span(reads).first(reads.size() - for_host.size()));
  if (!held.empty()) copy_shared(window, held, earlier.value_or(target), targets);
}

void WindowLoader::unpack_through_trays(std::span<const Read> reads) {
  while (!reads.empty()) {
    unpacking_.check();
    auto consignment =
        std::make_unique<Consignment>(session_.packing.take_tray(*reads.front().target.worker));
    fill_tray(*consignment, reads);
    unpacking_.run(unpacker_, [this, consignment = std::move(consignment)] {
      consignment->arriving.wait();
      if (const std::optional<Place> damaged = consignment->tray->unpack(consignment->deliveries))
        throw_damaged(session_.spill.name(*damaged), damaged->offset);
    });
  }
}

void WindowLoader::fill_tray(Consignment& consignment, std::span<const Read>& reads) {
  const Tray& tray = *consignment.tray;
  Worker& worker = *reads.front().target.worker;
  Bundle bundle(session_.spill, ring_);
  for (; !reads.empty(); reads = reads.subspan(1)) {
    const Read& read = reads.front();
    const u8* stored = session_.gpu_tier.find(read.place, worker);
    if (stored == nullptr && !bundle.has_room(read.place)) upload(bundle, consignment, worker);
    if (consignment.sent_bytes + consignment.local_bytes + bundle.end_with(read.place) >
            tray.capacity() ||
        consignment.deliveries.size() + read.extents.size() > tray.max_extents())
      break;
    if (stored != nullptr) {
      consignment.local_bytes += read.place.size;
    } else {
      stored = tray.data() + consignment.sent_bytes + bundle.add(read.place);
    }
    for (u8* target = read.target.data; const Extent* extent : read.extents) {
      consignment.deliveries.push_back({*extent, stored, target});
      stored += extent->place.size;
      target += extent->raw_size;
    }
  }
  if (!bundle.empty()) upload(bundle, consignment, worker);
}

void WindowLoader::upload(Bundle& bundle, Consignment& consignment, Worker& worker) {
  constexpr u64 kDmaAlignment = 256;
  const Address target{&worker, consignment.tray->data() + consignment.sent_bytes};
  consignment.sent_bytes += round_up(bundle.size(), kDmaAlignment);
  bundle.send(consignment.arriving, [this, target, &group = consignment.arriving](Lease buffer) {
    group.run(session_.uploaders(),
              [target, piece = std::move(buffer)] { target.upload(piece.data()); });
  });
}

void WindowLoader::copy_shared(const Window& window, std::span<const SharedBlock> held,
                               const Address& earlier, std::span<const Address> targets) {
  std::vector<Move> moves;
  for (const auto& [number, offset] : held)
    moves.push_back(
        {earlier.data + offset, targets[number].data, window.blocks[number].volume.bytes});
  Worker& worker = *earlier.worker;
  if (!session_.packing.has_trays()) {
    for (const auto& [source, target, size] : moves) worker.backend().copy(target, source, size);
    return;
  }
  unpacking_.run(unpacker_, [tray = session_.packing.take_tray(worker), moves = std::move(moves)] {
    for (u64 first = 0; first < moves.size(); first += tray->max_extents())
      tray->move(
          std::span(moves).subspan(first, std::min(tray->max_extents(), moves.size() - first)));
  });
}

}  // namespace gpusort
