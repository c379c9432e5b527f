#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "run/store/packet_cache.hpp"
#include "run/store/run_tier.hpp"
#include "run/summary.hpp"

namespace gpusort {

/// Read access to the runs that the tasks of a cluster have stored. Files are opened on demand and
/// only some stay open, so the descriptor limit does not bound their number. Thread-safe after the
/// last `add`.
class SharedStore final : public RunTier {
 public:
  /// Caches `cache_bytes` of index packets, since the search for a cut reads what the merge reads
  /// next, and each tie of two long keys reads both keys.
  explicit SharedStore(u64 cache_bytes);

  /// Adds the runs of one task after those so far.
  void add(std::string data_path, std::string index_path, std::span<const SharedRun> runs);
  [[nodiscard]] std::span<const SharedRun> runs() const { return runs_; }

  /// Says, before the first read, that reads will be large enough to gain by O_DIRECT.
  void expect_large_reads() { reads_are_large_ = true; }

  [[nodiscard]] std::optional<Place> try_write(Parcel& /*parcel*/) override { return std::nullopt; }
  [[nodiscard]] bool holds(const Place& place) const override {
    return place.file - Place::kFirstShared < tasks_.size();
  }
  [[nodiscard]] std::string name(const Place& place) const override {
    return tasks_[place.file - Place::kFirstShared].data.path;
  }
  void read(const Place& place, u8* target) override {
    file_of(place)->read_at(place.offset, {target, place.size}, place.size);
  }
  [[nodiscard]] std::shared_ptr<const File> file_of(const Place& place) override {
    return open(tasks_[place.file - Place::kFirstShared].data);
  }
  [[nodiscard]] bool is_direct() const override { return reads_are_large_; }

 private:
  struct Slot {
    std::string path;
    bool holds_extents = false;
    u64 bytes = 0;
    std::weak_ptr<const File> file;
  };

  /// The data file and the index file of one task. As a PacketSource, it reads the index.
  struct TaskFiles final : PacketSource {
    TaskFiles(SharedStore& owner, u32 number, std::string data_path, std::string index_path)
        : store(owner),
          file(number),
          data{std::move(data_path), true},
          index{std::move(index_path)} {}

    [[nodiscard]] std::vector<u8> read(u64& offset) const override;

    SharedStore& store;
    u32 file;
    Slot data;
    mutable Slot index;
  };

  [[nodiscard]] std::shared_ptr<const File> open(Slot& slot);

  const u64 max_kept_;
  PacketCache packets_;
  bool reads_are_large_ = false;
  std::deque<TaskFiles> tasks_;
  std::vector<SharedRun> runs_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<const File>> kept_;  // The most recently opened files.
};

}  // namespace gpusort
