#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "run/store/disk_tier.hpp"
#include "run/store/memory_tier.hpp"

namespace gpusort {

/// Where runs lie. Its tiers fill in order: those that were attached, host memory while the plan's
/// share of it lasts, and then files. Thread-safe.
class SpillStore {
 public:
  /// A place, and where its first byte is to go. See `alignment`.
  struct Fetch {
    Place place;
    u8* target = nullptr;
  };

  SpillStore(const Plan& plan, const std::vector<std::string>& folders, Io& io, MemoryMeter& meter);

  /// Puts `tier`, which must outlive this object, in front of the others. Call it before any read
  /// or write.
  void attach(RunTier& tier) { tiers_.insert(tiers_.begin(), &tier); }
  /// For a plan that keeps no run in memory. See DiskTier.
  void adopt(File file) { disk_.adopt(std::move(file)); }

  /// As RunTier::try_write.
  [[nodiscard]] Place write(Parcel parcel);
  /// Waits for all writes so far, after which they can be read.
  void flush() { disk_.flush(); }
  u64 sync() { return disk_.sync(); }

  /// What one more byte costs to write: nothing while all runs are expected to stay in memory.
  [[nodiscard]] double seconds_per_byte() const {
    return expects_disk_ || memory_.is_full() ? disk_.seconds_per_byte() : 0;
  }

  /// The largest place that always fits in a buffer of `buffer_bytes`.
  [[nodiscard]] static u64 max_read(u64 buffer_bytes) { return buffer_bytes - kPageBytes; }
  /// The target of `place` must lie as far past a multiple of this as its offset does. The read may
  /// overwrite all up to the multiples on either side.
  [[nodiscard]] u64 alignment(const Place& place) const {
    return tier_of(place).is_direct() ? kPageBytes : 1;
  }
  /// Starts all `fetches`, and calls `use` after the last, as a task of `group`.
  void read(std::vector<Fetch> fetches, TaskGroup& group, Callback<> use);

  /// As RunTier::discard.
  void discard(std::span<const Place> places, u64 to_write);

  [[nodiscard]] std::string name(const Place& place) const { return tier_of(place).name(place); }
  /// Bytes on disk.
  [[nodiscard]] u64 bytes_written() const {
    return disk_.bytes_written() + memory_.bytes_written();
  }
  [[nodiscard]] u64 bytes_read() const { return bytes_read_ + memory_.bytes_read(); }

 private:
  [[nodiscard]] RunTier& tier_of(const Place& place) const;
  /// Gives `fetch` to an I/O engine if it gains by a queue, and returns whether it did.
  bool try_queue(const Fetch& fetch, TaskGroup& group, const std::function<void()>& on_arrival);
  void copy(std::span<const Fetch> fetches);

  const bool expects_disk_;
  Io& io_;
  std::atomic<u64> bytes_read_ = 0;
  MemoryTier memory_;
  DiskTier disk_;
  std::vector<RunTier*> tiers_;
  ThreadPool readers_;
};

}  // namespace gpusort
