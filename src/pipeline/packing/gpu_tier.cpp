#include "pipeline/packing/gpu_tier.hpp"

namespace gpusort {

GpuTier::GpuTier(std::deque<Worker>& workers, u64 capacity) : is_full_(capacity == 0) {
  for (const Worker& worker : workers) shelves_.push_back({&worker.backend(), capacity});
}

std::optional<u64> GpuTier::allocate(Shelf& shelf, u64 bytes) {
  const std::lock_guard lock(allocating_);
  if (shelf.end + bytes + kReadSlack > shelf.capacity) return std::nullopt;
  try {
    if (!shelf.region) shelf.region = shelf.backend->make_region(shelf.capacity);
    shelf.region->commit(shelf.end + bytes + kReadSlack);
  } catch (const Error&) {
    shelf.capacity = 0;  // Another program has taken the memory, and later tiers will do.
    return std::nullopt;
  }
  return std::exchange(shelf.end, shelf.end + bytes);
}

std::optional<Place> GpuTier::try_write(Parcel& parcel) {
  Shelf& shelf = shelves_[parcel.worker];
  const u64 size = parcel.piece.size();
  const std::optional<u64> offset = allocate(shelf, size);
  if (!offset) {
    is_full_ = true;
    return std::nullopt;
  }
  u8* const target = shelf.region->data() + *offset;
  parcel.fetch ? parcel.fetch(target) : shelf.backend->upload(target, parcel.piece.data());
  bytes_ += size;
  return Place{Place::kFirstOnGpu + parcel.worker, *offset, size};
}

void GpuTier::read(const Place& place, u8* target) {
  const Shelf& shelf = shelves_[place.file - Place::kFirstOnGpu];
  shelf.backend->download(target, shelf.region->data() + place.offset, place.size);
}

const u8* GpuTier::find(const Place& place, const Worker& worker) const {
  if (place.file != Place::kFirstOnGpu + worker.number()) return nullptr;
  return shelves_[worker.number()].region->data() + place.offset;
}

}  // namespace gpusort
