#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "peers.hpp"
#include "stopwatch.hpp"

namespace gpusort::bench {

double time_std_sort(Keys keys) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> pairs(keys.size());
  for (std::uint32_t i = 0; i < keys.size(); ++i) pairs[i] = {keys[i], i};
  return seconds_of([&] { std::sort(pairs.begin(), pairs.end()); });
}

double time_vqsort(Keys keys) {
  std::vector<hwy::K64V64> pairs(keys.size());
  for (std::uint32_t i = 0; i < keys.size(); ++i) pairs[i] = {.value = i, .key = keys[i]};
  const hwy::Sorter sorter;
  return seconds_of([&] { sorter(pairs.data(), pairs.size(), hwy::SortAscending()); });
}

}  // namespace gpusort::bench
