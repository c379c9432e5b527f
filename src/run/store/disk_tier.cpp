#include "run/store/disk_tier.hpp"

#include <algorithm>

#include "base/machine.hpp"
#include "gpusort/error.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

DiskTier::DiskTier(std::vector<std::string> folders, Io& io, bool direct, unsigned threads,
                   const HugePageBudget& huge_pages)
    : folders_(std::move(folders)),
      io_(io),
      all_in_memory_(std::ranges::all_of(folders_, is_in_memory)),
      direct_(direct && !all_in_memory_),
      threads_(threads),
      huge_pages_(huge_pages),
      discarders_(threads) {}

bool DiskTier::is_mapped() const {
  return all_in_memory_ && folders_.size() == 1 &&
         (is_adopted_ || (huge_pages_.threads > 0 && io_.choice() != IoChoice::kUring));
}

void DiskTier::create_files() {
  // A tmpfs file takes one write at a time, and one thread cannot keep up with memory.
  const u64 spare = spare_descriptors(4 * kMaxFilesInMemory * folders_.size());
  const u64 each = all_in_memory_ && !is_mapped()
                       ? std::clamp<u64>(spare / 4 / folders_.size(), 1, threads_)
                       : 1;
  std::vector<Stripe> stripes;
  for (u64 i = 0; i < each * folders_.size(); ++i) {
    stripes.push_back({File::create_temporary(folders_[i % folders_.size()])});
    if (direct_) stripes.back().file.try_direct();
    stripes.back().margin = stripes.back().file.free_bytes() / kFolderMarginShare;
  }
  stripes_ = std::move(stripes);
}

void DiskTier::adopt(File file) {
  // An earlier sort may have written with no alignment, so the end is rounded up.
  const u64 end = round_up(file.status().st_size, kPageBytes);
  if (direct_) file.try_direct();
  stripes_.push_back({.file = std::move(file), .end = end, .reserved = end});
  is_adopted_ = true;
  stored_bytes_ = most_stored_bytes_ = end;
}

u64 DiskTier::sync() {
  writes_.wait();
  stripes_.front().file.sync();
  return stripes_.front().end;
}

u64 DiskTier::bytes_to_reserve_ahead(const Stripe& stripe) {
  return round_up(std::min({stripe.end / 8, kMaxReserveBytes, stripe.file.free_bytes() / 2}),
                  kPageBytes);
}

void DiskTier::map(Stripe& stripe, const Place& place) {
  if (!mapped_) {
    mapped_origin_ = place.offset;
    mapped_ = make_mapped_sink(stripe.file, mapped_origin_, io_.clock(), huge_pages_);
  }
  // Reserving takes time, so it starts before the writes have caught up.
  const u64 ahead = bytes_to_reserve_ahead(stripe);
  if (stripe.end + ahead / 2 <= stripe.reserved) return;
  stripe.reserved = stripe.end + ahead;
  if (ahead >= kHugePageBytes) stripe.reserved = round_down(stripe.reserved, kHugePageBytes);
  mapped_->reserve(stripe.reserved - mapped_origin_);
}

/// Extends the file ahead of the writes, since ext4 serialises direct writes that extend a file.
void DiskTier::reserve(Stripe& stripe) {
  if (stripe.file.alignment() == 1 || stripe.end <= stripe.reserved) return;
  const u64 begin = std::exchange(stripe.reserved, stripe.end);
  const u64 end = stripe.end + bytes_to_reserve_ahead(stripe);
  try {
    if (stripe.file.allocate(begin, end - begin)) stripe.reserved = end;
  } catch (const Error& failure) {
    // The runs may not need all of this space. If they do, their writes will fail and report it.
    if (failure.code() != ErrorCode::kNoSpace) throw;
  }
}

u64 DiskTier::room_of(const Stripe& stripe) const {
  const u64 room = std::min(stripe.file.free_bytes(), kUnlimited / 2) +
                   (stripe.reserved - std::min(stripe.reserved, stripe.end));
  return room - std::min<u64>(room, bytes_written_ - bytes_landed_);
}

DiskTier::Stripe& DiskTier::choose_stripe(u64 bytes) {
  if (folders_.size() == 1) return *std::ranges::min_element(stripes_, {}, &Stripe::end);
  std::vector<Stripe*> emptiest_first;
  emptiest_first.reserve(stripes_.size());
  for (Stripe& stripe : stripes_) emptiest_first.push_back(&stripe);
  std::ranges::stable_sort(emptiest_first, {}, &Stripe::end);
  for (Stripe* stripe : emptiest_first) {
    if (room_of(*stripe) >= stripe->margin + bytes) return *stripe;
  }
  return *std::ranges::max_element(stripes_, {},
                                   [&](const Stripe& stripe) { return room_of(stripe); });
}

Place DiskTier::write(Lease piece) {
  writes_.check();
  std::unique_lock lock(mutex_);
  if (stripes_.empty()) create_files();
  Stripe* const stripe = &choose_stripe(piece.size());
  const MutableBytes padded =
      piece.buffer().first(round_up(piece.size(), stripe->file.alignment()));
  const Place place{static_cast<u32>(stripe - stripes_.data()), stripe->end, padded.size()};
  stripe->end += padded.size();
  is_mapped() ? map(*stripe, place) : reserve(*stripe);
  Sink* const mapped = mapped_.get();
  stored_bytes_ += padded.size();
  most_stored_bytes_ = std::max(most_stored_bytes_, stored_bytes_);
  bytes_written_ += padded.size();
  lock.unlock();

  std::ranges::fill(padded.subspan(piece.size()), 0);
  time_write(1, 0);
  if (mapped != nullptr) {
    mapped->write(place.offset - mapped_origin_, std::move(piece));
    time_write(-1, place.size);
    return place;
  }
  io_.write(stripe->file, place.offset, padded,
            writes_.after([this, place, held = std::move(piece)] { time_write(-1, place.size); }));
  return place;
}

void DiskTier::flush() {
  writes_.wait();
  const std::lock_guard lock(mutex_);
  mapped_.reset();
  for (Stripe& stripe : stripes_) {
    if (std::exchange(stripe.reserved, stripe.end) > stripe.end) stripe.file.truncate(stripe.end);
  }
}

void DiskTier::time_write(int change, u64 bytes) {
  const std::lock_guard lock(timing_);
  const Clock::time_point now = Clock::now();
  if (writes_in_flight_ > 0)
    busy_seconds_ += std::chrono::duration<double>(now - last_change_).count();
  last_change_ = now;
  writes_in_flight_ += change;
  bytes_landed_ += bytes;
}

double DiskTier::seconds_per_byte() const {
  const std::lock_guard lock(timing_);
  const double assumed_rate = all_in_memory_ ? kAssumedMemoryRate * threads_ : kAssumedDiskRate;
  return (busy_seconds_ + kAssumedBytes / assumed_rate) /
         (static_cast<double>(bytes_landed_) + kAssumedBytes);
}

bool DiskTier::can_keep_unused(u64 to_write) const {
  return !is_adopted_ && stored_bytes_ < kMinDiscardedBytes &&
         std::ranges::all_of(
             stripes_,
             [&](const Stripe& stripe) {
               return !stripe.file.in_memory() && stripe.file.free_bytes() >= 2 * to_write;
             });
}

void DiskTier::discard(std::span<const Place> places, u64 to_write) {
  const std::lock_guard lock(mutex_);
  for (const Place& place : places) {
    if (!holds(place)) continue;
    stripes_[place.file].unused.add(place);
    unused_bytes_ += place.size;
  }
  if (unused_bytes_ < std::max(kMiB, most_stored_bytes_ / kDiscardShare) ||
      can_keep_unused(to_write))
    return;

  // Allow one round of discards at a time, so that unused space stays within two rounds' worth.
  discards_.wait();
  for (Stripe& stripe : stripes_) {
    // A hole in part of a huge page splits it, so the ends of ranges wait if they are small beside
    // the rest.
    const bool waits = is_mapped() && stripe.unused.count() * kHugePageBytes < unused_bytes_;
    discards_.run(discarders_,
                  [&file = stripe.file, ranges = stripe.unused.take(waits ? kHugePageBytes : 1)] {
                    for (const Place& range : ranges) file.discard(range.offset, range.size);
                  });
  }
  // Where space is short, the next writes may need these very pages.
  const auto is_short = [&](const Stripe& stripe) {
    return stripe.file.free_bytes() < 4 * unused_bytes_;
  };
  if (std::ranges::any_of(stripes_, is_short)) discards_.wait();
  stored_bytes_ -= std::exchange(unused_bytes_, 0);
}

}  // namespace gpusort
