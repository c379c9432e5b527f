// Finds the latest row of each group without sorting the rows themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <vector>

namespace gpusort::bench {

/// Keeps 24 bytes for each CSV row. Rows form a group if their first cells have the same 64-bit
/// hash.
class LatestRows {
 public:
  /// The count and the hash that a Summary of just the latest rows would have.
  struct Total {
    std::uint64_t records = 0;
    std::uint64_t hash = 0;
  };

  /// The digits of cell `time_field`, read as one number, are a row's time: "2024-02-03 04:05:06".
  explicit LatestRows(std::size_t time_field) : time_field_(time_field) {}

  /// Any thread may call it. `hash` is that of `row`.
  void add(std::string_view row, std::uint64_t hash);

  /// Call it when all rows are in. Throws std::runtime_error if two tie for the latest of a group.
  [[nodiscard]] Total total(unsigned threads);

 private:
  struct Entry {
    std::uint64_t group;
    std::uint64_t time;
    std::uint64_t hash;
  };

  /// Holds whole groups. There are enough shards that threads seldom wait for one another.
  struct Shard {
    std::mutex mutex;
    std::vector<Entry> entries;
  };
  static constexpr std::size_t kShards = 1024;

  [[nodiscard]] static Total total_of(std::vector<Entry>& entries);

  std::size_t time_field_;
  std::vector<Shard> shards_{kShards};
};

}  // namespace gpusort::bench
