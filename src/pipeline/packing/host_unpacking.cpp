#include "pipeline/packing/host_unpacking.hpp"

#include "plan/tuning.hpp"
#include "run/store/checksum.hpp"

namespace gpusort {
namespace {

/// A read, and where its bytes lie in a bundle's buffer.
using Bundled = std::pair<const Read*, u64>;

/// Checks the extents of `read`, whose stored bytes start at `bytes`, and brings them to the load.
void check_and_deliver(Session& session, const Read& read, const u8* bytes) {
  Address target = read.target;
  for (const Extent* extent : read.extents) {
    const Place& place = extent->place;
    const Bytes stored(bytes + (place.offset - read.place.offset), place.size);
    auto busy = session.clock.busy(Stage::kChecksum);
    const bool is_sound = checksum(stored) == extent->checksum;
    busy.reset();
    if (!is_sound || (!read.is_raw() && !session.codec.upload(stored, target, extent->raw_size)))
      throw_damaged(session.spill.name(place), place.offset);
    target = target + extent->raw_size;
  }
  if (read.is_raw() && bytes != read.target.data) read.target.upload({bytes, read.place.size});
}

void read_through_ring(Session& session, BufferRing& ring, std::span<const Read* const> reads,
                       TaskGroup& tasks) {
  for (Bundle bundle(session.spill, ring); !reads.empty();) {
    std::vector<Bundled> bundled;
    // Decompressing takes long, so threads share it in smaller parts.
    const u64 enough = reads.front()->is_raw() ? kUnlimited : session.plan.extent_bytes;
    for (; !reads.empty() && bundle.size() < enough && bundle.has_room(reads.front()->place);
         reads = reads.subspan(1))
      bundled.emplace_back(reads.front(), bundle.add(reads.front()->place));
    tasks.check();
    bundle.send(tasks, [&session, bundled = std::move(bundled)](Lease buffer) {
      for (const auto& [read, offset] : bundled)
        check_and_deliver(session, *read, buffer.data().data() + offset);
    });
  }
}

/// A task takes as much as is still in the cache when it is checked.
void read_in_place(Session& session, std::span<const Read* const> reads, TaskGroup& tasks) {
  while (!reads.empty()) {
    std::vector<SpillStore::Fetch> fetches;
    for (u64 bytes = 0; fetches.size() < reads.size() && bytes < tuning::kCpuPieceBytes / 2;) {
      const Read& read = *reads[fetches.size()];
      fetches.push_back({read.place, read.target.data});
      bytes += read.place.size;
    }
    const std::span<const Read* const> taken = reads.first(fetches.size());
    reads = reads.subspan(taken.size());
    session.spill.read(std::move(fetches), tasks, [&session, taken] {
      for (const Read* read : taken) check_and_deliver(session, *read, read->target.data);
    });
  }
}

}  // namespace

void unpack_on_host(Session& session, BufferRing& ring, std::span<const Read> reads) {
  std::vector<const Read*> in_place;
  std::vector<const Read*> staged;
  for (const Read& read : reads) {
    const bool lands =
        !session.plan.on_gpu() && read.is_raw() && session.spill.alignment(read.place) == 1;
    (lands ? in_place : staged).push_back(&read);
  }
  TaskGroup tasks;
  read_in_place(session, in_place, tasks);
  read_through_ring(session, ring, staged, tasks);
  tasks.wait();
}

}  // namespace gpusort
