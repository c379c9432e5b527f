#include "pipeline/packing/store_extents.hpp"

#include <algorithm>
#include <cstring>

#include "run/store/checksum.hpp"

namespace gpusort {
namespace {

using Extents = std::span<Extent* const>;

u64 raw_size(const Extent* extent) { return extent->raw_size; }
u64 stored_size(const Extent* extent) { return extent->place.size; }

/// Consecutive extents, and their size in all.
struct Lot {
  std::vector<Extent*> extents;
  u64 bytes = 0;
};

/// Removes as many extents from the front of `rest` as fit in both limits.
Lot take_lot(Extents& rest, u64 (*size_of)(const Extent*), u64 max_bytes,
             u64 max_extents = kUnlimited) {
  Lot lot;
  for (; !rest.empty() && lot.bytes + size_of(rest.front()) <= max_bytes &&
         lot.extents.size() < max_extents;
       rest = rest.subspan(1)) {
    lot.extents.push_back(rest.front());
    lot.bytes += size_of(rest.front());
  }
  return lot;
}

/// Waits for a buffer for `lot`.
Parcel begin_parcel(const Storing& storing, const Lot& lot) {
  Parcel parcel{storing.session.outgoing->acquire(), storing.worker.number()};
  parcel.piece.set_data(0, lot.bytes);
  storing.tasks.check();
  return parcel;
}

/// Compresses and checksums the extents of `piece` where they lie, then closes the gaps.
void pack_on_host(Session& session, Extents extents, Lease& piece) {
  std::vector<u8*> starts = {piece.data().data()};
  for (const Extent* extent : extents) starts.push_back(starts.back() + extent->raw_size);

  // Sharing a piece among threads frees its buffer sooner, which matters where buffers are few.
  const double seconds_per_byte = session.spill.seconds_per_byte();
  const u64 grain = ceil_div(extents.size() * kMiB, std::max<u64>(piece.size(), 1));
  session.pool.for_ranges(extents.size(), grain, [&](u64 begin, u64 end) {
    for (u64 i = begin; i < end; ++i) {
      Extent& extent = *extents[i];
      extent.place.size = session.codec.shrink({starts[i], extent.raw_size}, seconds_per_byte);
      if (extent.place.size < extent.raw_size) extent.packing = Packing::kZstd;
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

/// Stores the `extents` of `parcel`, and fills in their places.
void write_parcel(Session& session, Extents extents, Parcel parcel) {
  const Place written = session.spill.write(std::move(parcel));
  u64 next = written.offset;
  for (Extent* extent : extents) {
    extent->place = {written.file, next, extent->place.size};
    next += extent->place.size;
  }
  extents.back()->padding = written.offset + written.size - next;
}

/// Sends the packed `extents` of `tray` to the store in pieces. The tray is free after the last has
/// left it.
void empty_tray(const Storing& storing, const GpuPacking::Loan& tray, Extents extents) {
  Session& session = storing.session;
  for (const u8* source = tray->data(); !extents.empty();) {
    Lot lot = take_lot(extents, stored_size, session.plan.piece_bytes);
    Parcel parcel = begin_parcel(storing, lot);
    parcel.fetch = [&backend = storing.worker.backend(), tray, source,
                    size = lot.bytes](u8* target) { backend.download(target, source, size); };
    source += lot.bytes;
    storing.tasks.run(session.pool,
                      [&session, lot = std::move(lot), parcel = std::move(parcel)]() mutable {
                        write_parcel(session, lot.extents, std::move(parcel));
                      });
  }
}

}  // namespace

void store_through_host(const Storing& storing) {
  Session& session = storing.session;
  u64 offset = storing.offset;
  for (Extents rest = storing.extents; !rest.empty();) {
    Lot lot = take_lot(rest, raw_size, session.plan.piece_bytes);
    Parcel parcel = begin_parcel(storing, lot);
    const u64 start = std::exchange(offset, offset + lot.bytes);
    storing.tasks.run(session.pool, [&session, &batch = storing.batch, start, lot = std::move(lot),
                                     parcel = std::move(parcel)]() mutable {
      batch.gather(start, parcel.piece.data());
      pack_on_host(session, lot.extents, parcel.piece);
      write_parcel(session, lot.extents, std::move(parcel));
    });
  }
}

void store_through_trays(const Storing& storing, Packing codec) {
  GpuPacking& packing = storing.session.packing;
  u64 bytes = 0;
  for (const Extent* extent : storing.extents) bytes += extent->raw_size;
  u64 offset = storing.offset;
  for (Extents rest = storing.extents; !rest.empty();) {
    const GpuPacking::Loan tray = packing.take_tray(storing.worker);
    // A call of nvCOMP takes nearly as long for a few extents as for many, so trays get even
    // shares.
    const u64 share = bytes / ceil_div(bytes, tray->capacity()) + storing.session.plan.extent_bytes;
    const Lot lot =
        take_lot(rest, raw_size, std::min(share, tray->capacity()), tray->max_extents());
    storing.batch.gather_into(*tray, offset, lot.bytes);
    packing.pack(*tray, lot.extents, codec);
    empty_tray(storing, tray, lot.extents);
    offset += lot.bytes;
    bytes -= lot.bytes;
  }
}

}  // namespace gpusort
