#pragma once

#include <cstring>
#include <variant>

#include "backend/executor.hpp"
#include "base/stage_clock.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

/// An Executor on host threads.
class CpuExecutor {
 public:
  static constexpr bool kIsHost = true;
  static constexpr u64 kScanBytes = 16 * kKiB;
  static constexpr u32 kTileRecords = 16384;  // Two arrays of this many pairs fit in the L2 cache.
  static constexpr u32 kMaxMergeRuns = 32;

  CpuExecutor(ThreadPool& pool, Arena& workspace, StageClock& clock)
      : pool_(pool), workspace_(workspace), clock_(clock) {}

  [[nodiscard]] Arena& workspace() const { return workspace_; }
  [[nodiscard]] ThreadPool& host_threads() const { return pool_; }

  [[nodiscard]] static std::monostate activate() { return {}; }

  /// All that `body` calls is inlined, so that an encoder keeps its output in registers.
  template <class Body>
  void for_each(u64 count, const Body& body, u64 grain = kRecordGrain) {
    pool_.for_ranges(count, grain, [&body](u64 begin, u64 end) __attribute__((flatten)) {
      const Body local = body;  // Tells the compiler that stores cannot change what it captured.
      for (u64 i = begin; i < end; ++i) local(i);
    });
  }

  void exclusive_sum(u64* values, u64 count);
  void copy_in(void* target, const void* source, u64 size) { std::memcpy(target, source, size); }
  void copy_out(void* target, const void* source, u64 size) { std::memcpy(target, source, size); }
  void finish() {}

  void sort(const KeyTable& keys, u32* order, u32 count);
  void merge(const KeyTable& keys, const Tiles& tiles, u32* order);
  void gather(const SortedTable& sorted, u64 offset, MutableBytes target) const;
  void gather_in_place(const SortedTable& sorted, u64 offset, MutableBytes target) const {
    gather(sorted, offset, target);
  }

 private:
  ThreadPool& pool_;
  Arena& workspace_;
  StageClock& clock_;
};

}  // namespace gpusort
