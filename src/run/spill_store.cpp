#include "run/spill_store.hpp"

#include <algorithm>

namespace gpusort {

void SpillStore::reserve(u64 bytes) {
  const std::lock_guard lock(mutex_);
  while (parts_.size() < folders_.size()) {
    parts_.push_back({File::create_temporary(folders_[parts_.size()])});
    if (direct_) parts_.back().file.try_direct();
  }
  for (const Part& part : parts_) {
    // ext4 takes direct writes that extend a file one at a time. The extra is for padding.
    const u64 share = round_up((bytes + bytes / 128) / parts_.size(), kPageBytes);
    if (part.file.alignment() > 1) part.file.allocate(part.end, share);
  }
}

Place SpillStore::write(Lease piece) {
  writes_.check();
  std::unique_lock lock(mutex_);
  const auto part = std::ranges::min_element(parts_, {}, &Part::end);
  const MutableBytes padded = piece.buffer().first(round_up(piece.size(), part->file.alignment()));
  const Place place{static_cast<u32>(part - parts_.begin()), part->end, padded.size()};
  part->end += padded.size();
  stored_bytes_ += padded.size();
  most_stored_bytes_ = std::max(most_stored_bytes_, stored_bytes_);
  lock.unlock();

  std::ranges::fill(padded.subspan(piece.size()), 0);
  bytes_written_ += padded.size();
  io_.write(part->file, place.offset, padded, writes_.after([held = std::move(piece)] {}));
  return place;
}

void SpillStore::discard(std::span<const Place> places) {
  constexpr u64 kUnusedShare = 16;
  const std::lock_guard lock(mutex_);
  for (const Place& place : places) {
    std::map<u64, u64>& unused = parts_[place.file].unused;
    u64 end = place.offset + place.size;
    if (const auto next = unused.extract(end)) end = next.mapped();
    const auto added = unused.emplace(place.offset, end).first;
    if (added != unused.begin() && std::prev(added)->second == place.offset) {
      std::prev(added)->second = end;
      unused.erase(added);
    }
    unused_bytes_ += place.size;
  }
  if (unused_bytes_ < std::max(kMiB, most_stored_bytes_ / kUnusedShare)) return;
  for (Part& part : parts_) {
    for (const auto& [begin, end] : std::exchange(part.unused, {})) {
      part.file.discard(begin, end - begin);
    }
  }
  stored_bytes_ -= std::exchange(unused_bytes_, 0);
}

}  // namespace gpusort
