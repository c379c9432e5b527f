#include "pipeline/packing/window_reads.hpp"

namespace gpusort {

std::vector<Read> plan_reads(const Window& window, std::span<const SharedBlock> held,
                             std::span<const Address> targets, u64 max_bytes, u64 max_extents) {
  std::vector<Read> reads;
  const auto try_extend = [&](Read& read, const Extent& next) {
    return read.is_raw() == (next.packing == Packing::kRaw) && read.extents.size() < max_extents &&
           read.place.try_extend(next.place, max_bytes);
  };
  bool may_join = false;
  for (std::size_t i = 0; i < window.blocks.size(); ++i) {
    if (!held.empty() && held.front().number == i) {
      held = held.subspan(1);
      may_join = false;
      continue;
    }
    for (Address target = targets[i]; const Extent& extent : window.blocks[i].extents) {
      if (!std::exchange(may_join, true) || !try_extend(reads.back(), extent))
        reads.push_back({extent.place, {}, target});
      reads.back().extents.push_back(&extent);
      target = target + extent.raw_size;
    }
  }
  return reads;
}

u64 Bundle::offset_for(const Place& place) const {
  const u64 alignment = store_.alignment(place);
  return round_up(size(), alignment) + place.offset % alignment;
}

u64 Bundle::end_with(const Place& place) const {
  return round_up(offset_for(place) + place.size, store_.alignment(place));
}

u64 Bundle::add(const Place& place) {
  if (empty()) buffer_ = ring_.acquire();
  const u64 offset = offset_for(place);
  buffer_.set_data(0, end_with(place));
  fetches_.push_back({place, buffer_.buffer().data() + offset});
  return offset;
}

}  // namespace gpusort
