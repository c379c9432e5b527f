#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>

#include "base/memory.hpp"
#include "base/thread_pool.hpp"
#include "run/store/run_tier.hpp"
#include "run/store/unused_ranges.hpp"

namespace gpusort {

/// The part of a spill store that lies in host memory. It takes only what the meter has to spare,
/// and moves its newest bytes to a file if another part of the sort needs their room after all.
/// Thread-safe.
class MemoryTier final : public RunTier {
 public:
  MemoryTier(MemoryMeter& meter, u64 capacity, std::string folder);
  MemoryTier(const MemoryTier&) = delete;
  MemoryTier& operator=(const MemoryTier&) = delete;
  ~MemoryTier() override;

  [[nodiscard]] std::optional<Place> try_write(Parcel& parcel) override;
  [[nodiscard]] bool holds(const Place& place) const override {
    return place.file == Place::kInMemory;
  }
  [[nodiscard]] std::string name(const Place& /*place*/) const override {
    return "a run in memory";
  }
  void read(const Place& place, u8* target) override { read(place.offset, {target, place.size}); }
  /// Frees whole huge pages in the background, so that an output on a tmpfs can have them, and the
  /// process ends sooner.
  void discard(std::span<const Place> places, u64 to_write) override;

  /// Copies `bytes` in and returns their offset, or nothing if there is no room.
  [[nodiscard]] std::optional<u64> try_append(Bytes bytes);
  void read(u64 offset, MutableBytes target);

  /// Whether any `try_append` has failed for lack of room.
  [[nodiscard]] bool is_full() const { return is_full_; }
  /// What went to the file, and what came back from it.
  [[nodiscard]] u64 bytes_written() const { return bytes_written_; }
  [[nodiscard]] u64 bytes_read() const { return bytes_read_; }

 private:
  [[nodiscard]] std::optional<u64> allocate(u64 bytes);
  /// Frees at least `bytes`, or all that it has. Returns false if it has nothing.
  bool evict(u64 bytes);

  MemoryMeter& meter_;
  const std::string folder_;
  u64 capacity_;
  // A dummy meter for the region's address range. Its pages count in `meter_` as they fill.
  MemoryMeter addresses_;
  std::unique_ptr<HostRegion> region_;
  std::optional<File> file_;  // Holds the bytes from `resident_` on, at the same offsets.
  std::shared_mutex copying_;
  std::mutex allocating_;
  u64 end_ = 0;
  u64 resident_ = 0;
  std::atomic<bool> is_full_ = false;
  std::atomic<u64> bytes_written_ = 0;
  std::atomic<u64> bytes_read_ = 0;
  UnusedRanges unused_;
  u64 unused_bytes_ = 0;     // Added since the last were freed.
  ThreadPool discarder_{1};  // Last, so that it ends before the region does.
};

}  // namespace gpusort
