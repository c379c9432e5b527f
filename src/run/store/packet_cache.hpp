#pragma once

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/types.hpp"

namespace gpusort {

/// A cache of recently used packets, of bounded size. Thread-safe.
class PacketCache {
 public:
  /// A file's number, and an offset in it.
  using Key = std::pair<u32, u64>;

  explicit PacketCache(u64 bytes) : half_(bytes / 2) {}

  /// Returns the payload at `key`. Calls `read()` on a miss.
  template <class Read>
  [[nodiscard]] std::vector<u8> get(const Key& key, const Read& read) {
    const std::lock_guard lock(mutex_);
    if (const auto found = newer_.find(key); found != newer_.end()) return found->second;
    auto older = older_.extract(key);
    std::vector<u8> payload = older ? std::move(older.mapped()) : read();
    const u64 bytes = payload.size() + kNodeBytes;
    if (newer_bytes_ + bytes > half_) {
      older_ = std::exchange(newer_, {});
      newer_bytes_ = 0;
    }
    newer_.emplace(key, payload);
    newer_bytes_ += bytes;
    return payload;
  }

 private:
  static constexpr u64 kNodeBytes = 112;

  const u64 half_;
  std::mutex mutex_;
  std::map<Key, std::vector<u8>> newer_;
  std::map<Key, std::vector<u8>> older_;  // Replaced by `newer_` when that fills half of the cache.
  u64 newer_bytes_ = 0;
};

}  // namespace gpusort
