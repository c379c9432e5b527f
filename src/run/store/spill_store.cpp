#include "run/store/spill_store.hpp"

#include <algorithm>

#include "run/store/numbers.hpp"

namespace gpusort {

SpillStore::SpillStore(const Plan& plan, const std::vector<std::string>& folders, Io& io,
                       MemoryMeter& meter)
    : expects_disk_(plan.expects_disk),
      io_(io),
      memory_(meter, plan.tier_bytes, folders.front()),
      disk_(folders, io, plan.batch_bytes >= kMinDirectBytes, plan.budget.threads,
            plan_huge_pages(plan.budget)),
      tiers_{&memory_, &disk_},
      readers_(plan.budget.threads) {}

Place SpillStore::write(Parcel parcel) {
  std::optional<Place> place;
  for (auto tier = tiers_.begin(); !place; ++tier) place = (*tier)->try_write(parcel);
  return *place;
}

RunTier& SpillStore::tier_of(const Place& place) const {
  const auto found =
      std::ranges::find_if(tiers_, [&](const RunTier* tier) { return tier->holds(place); });
  NumberReader::require(found != tiers_.end());
  return **found;
}

void SpillStore::read(std::vector<Fetch> fetches, TaskGroup& group, Callback<> use) {
  struct Reading {
    Callback<> use;
    std::vector<Fetch> copies;  ///< One task makes these, once the queued reads have arrived.
    std::atomic<u64> awaited = 1;
  };
  const auto reading = std::make_shared<Reading>(std::move(use));
  const std::function<void()> arrive = [this, &group, reading] {
    if (--reading->awaited > 0) return;
    group.run(readers_,
              [this, copies = std::move(reading->copies), then = std::move(reading->use)] {
                copy(copies);
                then();
              });
  };
  std::erase_if(fetches, [&](const Fetch& fetch) {
    ++reading->awaited;
    const bool is_queued = try_queue(fetch, group, arrive);
    if (!is_queued) --reading->awaited;
    return is_queued;
  });
  reading->copies = std::move(fetches);
  arrive();
}

bool SpillStore::try_queue(const Fetch& fetch, TaskGroup& group,
                           const std::function<void()>& on_arrival) {
  const Place& place = fetch.place;
  RunTier& tier = tier_of(place);
  if (!tier.is_direct() && io_.choice() != IoChoice::kUring) return false;
  const std::shared_ptr<const File> file = tier.file_of(place);
  if (!file) return false;
  const u64 alignment = file->alignment();
  const u64 skew = place.offset % alignment;
  const MutableBytes pages(fetch.target - skew, round_up(skew + place.size, alignment));
  bytes_read_ += pages.size();
  io_.read(*file, place.offset - skew, pages, skew + place.size,
           group.after([file, on_arrival] { on_arrival(); }));
  return true;
}

void SpillStore::copy(std::span<const Fetch> fetches) {
  if (fetches.empty()) return;
  const auto busy = io_.clock().busy(Stage::kRead);
  for (const auto& [place, target] : fetches) {
    tier_of(place).read(place, target);
    if (place.file < Place::kFirstOnGpu) bytes_read_ += place.size;
  }
}

void SpillStore::discard(std::span<const Place> places, u64 to_write) {
  for (RunTier* tier : tiers_) tier->discard(places, to_write);
}

}  // namespace gpusort
