#include "pipeline/round_size.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// The max-min fair share of `room`: what some do not wish for goes to the others.
u64 fair_share(std::vector<u64> wishes, u64 room) {
  while (!wishes.empty()) {
    const u64 share = room / wishes.size();
    const auto is_met = [&](u64 wish) { return wish < share; };
    for (const u64 wish : wishes) room -= is_met(wish) ? wish : 0;
    if (std::erase_if(wishes, is_met) == 0 || wishes.empty()) return share;
  }
  return room;
}

}  // namespace

RoundSize::RoundSize(const StreamPlan& plan)
    : usual_bytes_(plan.batches.batch_bytes),
      buffer_bytes_(plan.buffer_bytes),
      room_bytes_(usual_bytes_) {}

std::vector<u64> RoundSize::grant(std::vector<u64> wishes) const {
  const u64 count = std::max<u64>(wishes.size(), 1);
  const u64 least = std::min(tuning::kMinStreamReadBytes, usual_bytes_) * count;
  const u64 room = std::min(std::max({room_bytes_, 2 * head_bytes_, least}), fitting_bytes_);
  const u64 most = fair_share(wishes, room);
  for (u64& wish : wishes)
    wish = std::max({std::min(wish, most), is_probe_ ? room / count : 0, u64{1}});
  return wishes;
}

void RoundSize::after_round(u64 offered_bytes, u64 head_bytes, u64 taken_bytes) {
  head_bytes_ = head_bytes;
  if (fitting_bytes_ < kUnlimited / 2) fitting_bytes_ += fitting_bytes_ / 16 + 1;
  const bool is_poor = taken_bytes < offered_bytes / 8;
  if (is_probe_ && is_poor)
    room_bytes_ = std::max(room_bytes_, std::min(2 * offered_bytes, buffer_bytes_ / 2));
  if (taken_bytes > offered_bytes / 4 * 3)
    room_bytes_ = std::max(room_bytes_ / 8 * 7, usual_bytes_);
  wasted_bytes_ = is_poor && !is_probe_ ? wasted_bytes_ + offered_bytes : 0;
  is_probe_ = wasted_bytes_ > 2 * room_bytes_;
}

void RoundSize::after_overflow(u64 offered_bytes) {
  fitting_bytes_ = std::min(fitting_bytes_, offered_bytes) / 2;
  is_probe_ = false;
}

}  // namespace gpusort
