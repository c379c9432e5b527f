#include "pipeline/window_loader.hpp"

#include "run/checksum.hpp"

namespace gpusort {
namespace {

/// Extents that lie side by side in a file, and so are read as one.
struct Read {
  Place place;
  std::vector<const Extent*> extents;
  Address target;

  /// Raw and compressed extents never share a read, since a raw read is uploaded in one copy.
  bool try_extend(const Extent& next, u64 max_bytes) {
    return next.is_compressed() == is_compressed() && place.try_extend(next.place, max_bytes);
  }

  [[nodiscard]] bool is_compressed() const { return extents.front()->is_compressed(); }
};

/// Plans the reads of all blocks except those `held`, which are in backend memory already.
/// `targets` says where each block goes.
std::vector<Read> plan_reads(const Window& window, std::span<const SharedBlock> held, u64 max_bytes,
                             std::span<const Address> targets) {
  std::vector<Read> reads;
  bool may_join = false;
  for (std::size_t i = 0; i < window.blocks.size(); ++i) {
    if (!held.empty() && held.front().number == i) {
      held = held.subspan(1);
      may_join = false;
      continue;
    }
    for (Address target = targets[i]; const Extent& extent : window.blocks[i].extents) {
      if (!std::exchange(may_join, true) || !reads.back().try_extend(extent, max_bytes)) {
        reads.push_back({extent.place, {}, target});
      }
      reads.back().extents.push_back(&extent);
      target = target + extent.raw_size;
    }
  }
  return reads;
}

void check_and_upload(Session& session, const Read& read, Bytes bytes) {
  Address target = read.target;
  for (const Extent* extent : read.extents) {
    const Place& place = extent->place;
    const Bytes stored = bytes.subspan(place.offset - read.place.offset, place.size);
    auto busy = session.clock.busy(Stage::kChecksum);
    const bool is_sound = checksum(stored) == extent->checksum;
    busy.reset();
    if (!is_sound ||
        (read.is_compressed() && !session.codec.upload(stored, target, extent->raw_size))) {
      throw_damaged(session.spill.name(place), place.offset);
    }
    target = target + extent->raw_size;
  }
  if (!read.is_compressed()) read.target.upload(bytes);
}

}  // namespace

std::unique_ptr<Batch> open_window(Session& session, const Address& address, u64 bytes,
                                   std::span<const u64> anchors) {
  const Schema& schema = session.rules.schema;
  return address.worker->open(session.rules, {.data = address.data,
                                              .size = bytes,
                                              .counted_bytes = schema.groups.counts ? bytes : 0,
                                              .anchors = anchors,
                                              .is_tagged = schema.tag != Tag::kNone});
}

std::vector<u64> anchors_of(const Window& window) {
  std::vector<u64> anchors;
  for (u64 offset = 0; const Block& block : window.blocks) {
    add_anchor(anchors, std::exchange(offset, offset + block.volume.bytes));
  }
  return anchors;
}

void load_window(Session& session, BufferRing& ring, const Window& window, const Address& target,
                 const std::optional<Address>& earlier) {
  std::vector<Address> targets = {target};
  for (const Block& block : window.blocks) targets.push_back(targets.back() + block.volume.bytes);
  const auto held = std::span(window.shared).first(earlier ? window.shared.size() : 0);
  const std::vector<Read> reads =
      plan_reads(window, held, SpillStore::max_read(ring.buffer_bytes()), targets);
  TaskGroup tasks;
  for (const Read& read : reads) {
    tasks.check();
    session.spill.read(read.place, ring.acquire(), tasks,
                       [&session, &read](Bytes bytes) { check_and_upload(session, read, bytes); });
  }
  for (const auto& [number, offset] : held) {
    copy_between(earlier.value_or(target) + offset, targets[number],
                 window.blocks[number].volume.bytes, ring);
  }
  tasks.wait();
}

}  // namespace gpusort
