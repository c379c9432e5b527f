#include "run/store/memory_tier.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "plan/tuning.hpp"

namespace gpusort {

MemoryTier::MemoryTier(MemoryMeter& meter, u64 capacity, std::string folder)
    : meter_(meter), folder_(std::move(folder)), capacity_(round_down(capacity, kHugePageBytes)) {
  meter_.on_shortage([this](u64 bytes) { return evict(bytes); });
}

MemoryTier::~MemoryTier() {
  meter_.on_shortage(nullptr);
  meter_.remove(resident_);
}

std::optional<u64> MemoryTier::allocate(u64 bytes) {
  const std::lock_guard lock(allocating_);
  const u64 needed = round_up(end_ + bytes, kHugePageBytes);
  if (needed > capacity_ || (needed > resident_ && !meter_.try_add(needed - resident_))) {
    is_full_ = true;
    return std::nullopt;
  }
  resident_ = needed;
  if (!region_) {
    region_ = std::make_unique<HostRegion>(addresses_, capacity_);
    region_->commit(capacity_);
  }
  return std::exchange(end_, end_ + bytes);
}

std::optional<u64> MemoryTier::try_append(Bytes bytes) {
  const std::shared_lock lock(copying_);
  const std::optional<u64> offset = allocate(bytes.size());
  if (offset) copy_past_cache(region_->data() + *offset, bytes);
  return offset;
}

std::optional<Place> MemoryTier::try_write(Parcel& parcel) {
  const std::optional<u64> offset = try_append(parcel.staged().data());
  if (!offset) return std::nullopt;
  return Place{Place::kInMemory, *offset, parcel.piece.size()};
}

void MemoryTier::discard(std::span<const Place> places, u64 /*to_write*/) {
  for (const Place& place : places) {
    if (!holds(place)) continue;
    unused_.add(place);
    unused_bytes_ += place.size;
  }
  if (unused_bytes_ < tuning::kMinFreedBytes) return;
  unused_bytes_ = 0;
  discarder_.post([data = region_->data(), ranges = unused_.take(kHugePageBytes)] {
    for (const Place& range : ranges) ::madvise(data + range.offset, range.size, MADV_DONTNEED);
  });
}

void MemoryTier::read(u64 offset, MutableBytes target) {
  const std::shared_lock lock(copying_);
  const u64 in_memory =
      file_ ? std::min<u64>(resident_ - std::min(resident_, offset), target.size()) : target.size();
  std::memcpy(target.data(), region_->data() + offset, in_memory);
  const MutableBytes rest = target.subspan(in_memory);
  if (file_) file_->read_at(offset + in_memory, rest, rest.size());
  bytes_read_ += rest.size();
}

bool MemoryTier::evict(u64 bytes) {
  const std::unique_lock lock(copying_);
  if (resident_ == 0) return false;
  const u64 kept = round_down(resident_ - std::min(resident_, bytes), kHugePageBytes);
  const Bytes moved(region_->data() + kept, std::min(end_, resident_) - kept);
  if (!file_) file_ = File::create_temporary(folder_);
  file_->write_at(kept, moved);
  bytes_written_ += moved.size();
  ::madvise(region_->data() + kept, resident_ - kept, MADV_DONTNEED);
  meter_.remove(std::exchange(resident_, kept) - kept);
  capacity_ = 0;
  return true;
}

}  // namespace gpusort
