#include "run/store/unused_ranges.hpp"

#include <utility>

namespace gpusort {

void UnusedRanges::add(const Place& place) {
  u64 end = place.offset + place.size;
  if (const auto next = ends_.extract(end)) end = next.mapped();
  const auto added = ends_.emplace(place.offset, end).first;
  if (added != ends_.begin() && std::prev(added)->second == place.offset) {
    std::prev(added)->second = end;
    ends_.erase(added);
  }
}

std::vector<Place> UnusedRanges::take(u64 unit) {
  std::vector<Place> taken;
  for (const auto& [begin, end] : std::exchange(ends_, {})) {
    const u64 first = round_up(begin, unit);
    const u64 last = round_down(end, unit);
    if (first < last) {
      taken.push_back({.offset = first, .size = last - first});
      if (begin < first) ends_.emplace(begin, first);
      if (last < end) ends_.emplace(last, end);
    } else {
      ends_.emplace(begin, end);
    }
  }
  return taken;
}

}  // namespace gpusort
