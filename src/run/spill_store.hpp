#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "run/disk_tier.hpp"
#include "run/memory_tier.hpp"
#include "run/shared_store.hpp"

namespace gpusort {

/// Where runs lie: in host memory while the plan's share of it lasts, and then on disk.
/// Thread-safe.
class SpillStore {
 public:
  SpillStore(const Plan& plan, const std::vector<std::string>& folders, Io& io, MemoryMeter& meter,
             ThreadPool& pool)
      : expects_disk_(plan.expects_disk),
        io_(io),
        pool_(pool),
        memory_(meter, plan.tier_bytes, folders.front()),
        disk_(folders, io, plan.batch_bytes >= kMinDirectBytes, plan.budget.threads) {}

  /// As DiskTier::write.
  [[nodiscard]] Place write(Lease piece) {
    const std::optional<u64> offset = memory_.try_append(piece.data());
    return offset ? Place{Place::kInMemory, *offset, piece.size()} : disk_.write(std::move(piece));
  }

  void flush() { disk_.flush(); }
  /// For a plan that keeps no run in memory. See DiskTier.
  void adopt(File file, const Budget& budget) {
    disk_.adopt(std::move(file), plan_huge_pages(budget));
  }
  u64 sync() { return disk_.sync(); }
  /// Lets `read` also take places in `store`, which must outlive this object.
  void attach(SharedStore& store) { shared_ = &store; }

  /// What one more byte costs to write: nothing while all runs are expected to stay in memory.
  [[nodiscard]] double seconds_per_byte() const {
    return expects_disk_ || memory_.is_full() ? disk_.seconds_per_byte() : 0;
  }

  /// The largest place that `read` can bring into a buffer of `buffer_bytes`.
  [[nodiscard]] static u64 max_read(u64 buffer_bytes) { return buffer_bytes - kPageBytes; }

  /// Starts to read `place` into `buffer`, then calls `use(bytes)` on the pool, as a task of
  /// `group`.
  template <class Use>
  void read(const Place& place, Lease buffer, TaskGroup& group, Use use) {
    if (place.file == Place::kInMemory) {
      buffer.set_data(0, place.size);
      return group.run(pool_, [this, place, use, lease = std::move(buffer)] {
        memory_.read(place.offset, lease.data());
        use(Bytes(lease.data()));
      });
    }
    std::shared_ptr<const File> shared = place.is_shared() ? shared_->open(place) : nullptr;
    const File& file = shared ? *shared : disk_.file_of(place);
    const u64 skew = place.offset % file.alignment();
    const MutableBytes target =
        buffer.buffer().first(round_up(skew + place.size, file.alignment()));
    buffer.set_data(skew, place.size);
    bytes_read_ += target.size();
    auto task = [use, lease = std::move(buffer)] { use(Bytes(lease.data())); };
    io_.read(
        file, place.offset - skew, target, skew + place.size,
        group.after([this, &group, held = std::move(shared), task = std::move(task)]() mutable {
          group.run(pool_, std::move(task));
        }));
  }

  /// As DiskTier::discard.
  void discard(std::span<const Place> places, u64 to_write) { disk_.discard(places, to_write); }

  [[nodiscard]] std::string name(const Place& place) const {
    if (place.is_shared()) return shared_->name(place);
    return place.file == Place::kInMemory ? "a run in memory" : disk_.file_of(place).name();
  }
  /// Bytes on disk.
  [[nodiscard]] u64 bytes_written() const {
    return disk_.bytes_written() + memory_.bytes_written();
  }
  [[nodiscard]] u64 bytes_read() const { return bytes_read_ + memory_.bytes_read(); }

 private:
  const bool expects_disk_;
  Io& io_;
  ThreadPool& pool_;
  SharedStore* shared_ = nullptr;
  std::atomic<u64> bytes_read_ = 0;
  MemoryTier memory_;
  DiskTier disk_;
};

}  // namespace gpusort
