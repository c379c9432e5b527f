#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "run/packet_cache.hpp"
#include "run/summary.hpp"

namespace gpusort {

/// Read access to the runs that the tasks of a cluster have stored. Files are opened on demand and
/// only some stay open, so the descriptor limit does not bound their number. Thread-safe after the
/// last `add`.
class SharedStore {
 public:
  /// Caches `cache_bytes` of index packets, since the search for a cut reads what the merge reads
  /// next, and each tie of two long keys reads both keys.
  explicit SharedStore(u64 cache_bytes);

  /// Adds the runs of one task after those so far.
  void add(std::string data_path, std::string index_path, std::span<const SharedRun> runs);
  [[nodiscard]] std::span<const SharedRun> runs() const { return runs_; }

  /// Says, before the first read, that reads will be large enough to gain by O_DIRECT.
  void expect_large_reads() { reads_are_large_ = true; }

  [[nodiscard]] std::shared_ptr<const File> open(const Place& place) {
    return open(files_of(place).data);
  }
  [[nodiscard]] const std::string& name(const Place& place) { return files_of(place).data.path; }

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

  [[nodiscard]] TaskFiles& files_of(const Place& place);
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
