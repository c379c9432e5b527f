#include "pipeline/window_loader.hpp"

#include "run/checksum.hpp"

namespace gpusort {
namespace {

/// Extents that lie side by side in a file, and so are read as one.
struct Read {
  Place place;
  std::vector<const Extent*> extents;
  u8* target = nullptr;
};

std::vector<Read> plan_reads(const Window& window, u64 max_bytes, u8* target) {
  std::vector<Read> reads;
  for (const Block& block : window.blocks) {
    for (const Extent& extent : block.extents) {
      if (reads.empty() || !reads.back().place.try_extend(extent.place, max_bytes)) {
        reads.push_back({extent.place, {}, target});
      }
      reads.back().extents.push_back(&extent);
      target += extent.place.size;
    }
  }
  return reads;
}

void check_and_upload(Session& session, const Read& read, Bytes bytes) {
  auto busy = session.clock.busy(Stage::kChecksum);
  for (const Extent* extent : read.extents) {
    const Place& place = extent->place;
    if (checksum(bytes.subspan(place.offset - read.place.offset, place.size)) != extent->checksum) {
      throw_damaged(session.spill.name(place), place.offset);
    }
  }
  busy.reset();
  session.backend.upload(read.target, bytes);
}

}  // namespace

void load_window(Session& session, BufferRing& ring, const Window& window, u8* target) {
  const std::vector<Read> reads =
      plan_reads(window, SpillStore::max_read(ring.buffer_bytes()), target);
  TaskGroup tasks;
  for (const Read& read : reads) {
    tasks.check();
    session.spill.read(read.place, ring.acquire(), tasks, [&](Lease piece) {
      tasks.run(session.pool, [&session, &read, piece = std::move(piece)] {
        check_and_upload(session, read, piece.data());
      });
    });
  }
  tasks.wait();
  session.spill.discard(window.finished);
}

}  // namespace gpusort
