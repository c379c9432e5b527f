#include "check/latest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <tuple>

#include "check/csv_order.hpp"
#include "common/system.hpp"

namespace gpusort::bench {

void LatestRows::add(std::string_view row, std::uint64_t hash) {
  const std::string_view key = cell_of(row, 1);
  Entry entry{.group = XXH3_64bits(key.data(), key.size()), .time = 0, .hash = hash};
  for (const char byte : cell_of(row, time_field_)) {
    if (byte >= '0' && byte <= '9') entry.time = entry.time * 10 + (byte - '0');
  }
  Shard& shard = shards_[entry.group % kShards];
  const std::lock_guard lock(shard.mutex);
  shard.entries.push_back(entry);
}

LatestRows::Total LatestRows::total(unsigned threads) {
  std::atomic<std::uint64_t> records = 0;
  std::atomic<std::uint64_t> hash = 0;
  on_threads(threads, [&](unsigned thread) {
    for (std::size_t shard = thread; shard < kShards; shard += threads) {
      const Total part = total_of(shards_[shard].entries);
      records += part.records;
      hash += part.hash;
    }
  });
  return {records, hash};
}

LatestRows::Total LatestRows::total_of(std::vector<Entry>& entries) {
  const auto order = [](const Entry& entry) { return std::tie(entry.group, entry.time); };
  std::ranges::sort(entries, {}, order);
  Total total;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i + 1 < entries.size() && entries[i + 1].group == entries[i].group) continue;
    if (i > 0 && order(entries[i - 1]) == order(entries[i])) {
      throw std::runtime_error("two rows tie for the latest of their group");
    }
    ++total.records;
    total.hash += entries[i].hash;
  }
  return total;
}

}  // namespace gpusort::bench
