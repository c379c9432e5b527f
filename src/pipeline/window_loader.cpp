#include "pipeline/window_loader.hpp"

#include "run/checksum.hpp"

namespace gpusort {
namespace {

/// Extents that lie side by side in a file, and so are read as one.
struct Read {
  Place place;
  std::vector<const Extent*> extents;
  u8* target = nullptr;

  /// Raw extents are uploaded as one too, and so do not join compressed ones.
  bool try_extend(const Extent& next, u64 max_bytes) {
    return next.is_compressed() == is_compressed() && place.try_extend(next.place, max_bytes);
  }

  [[nodiscard]] bool is_compressed() const { return extents.front()->is_compressed(); }
};

std::vector<Read> plan_reads(const Window& window, u64 max_bytes, u8* target) {
  std::vector<Read> reads;
  for (const Block& block : window.blocks) {
    for (const Extent& extent : block.extents) {
      if (reads.empty() || !reads.back().try_extend(extent, max_bytes)) {
        reads.push_back({extent.place, {}, target});
      }
      reads.back().extents.push_back(&extent);
      target += extent.raw_size;
    }
  }
  return reads;
}

void check_and_upload(Session& session, const Read& read, Bytes bytes) {
  u8* target = read.target;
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
    target += extent->raw_size;
  }
  if (!read.is_compressed()) session.backend.upload(read.target, bytes);
}

}  // namespace

void load_window(Session& session, BufferRing& ring, const Window& window, u8* target) {
  const std::vector<Read> reads =
      plan_reads(window, SpillStore::max_read(ring.buffer_bytes()), target);
  TaskGroup tasks;
  for (const Read& read : reads) {
    tasks.check();
    session.spill.read(read.place, ring.acquire(), tasks,
                       [&session, &read](Bytes bytes) { check_and_upload(session, read, bytes); });
  }
  tasks.wait();
}

}  // namespace gpusort
