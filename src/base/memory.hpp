// Large allocations, and the accounting that keeps a sort within its memory budget.
#pragma once

#include <functional>
#include <mutex>

#include "base/types.hpp"

namespace gpusort {

/// Counts the bytes in use in host or GPU memory, and their peak. Thread-safe.
class MemoryMeter {
 public:
  /// Throws if the count would pass the limit, which a correct plan never lets happen.
  void add(u64 bytes);
  /// For memory that the sort can do without: adds it only if the count stays within the target.
  [[nodiscard]] bool try_add(u64 bytes);
  void remove(u64 bytes);

  /// `target` is at most `limit`, and leaves room for memory that no meter counts.
  void set_limits(u64 target, u64 limit);
  /// Sets the callback that frees memory. `add` calls it, on any thread, with the bytes by which
  /// the count would pass the target. The callback returns whether it freed any.
  void on_shortage(std::function<bool(u64)> give_back);

  [[nodiscard]] u64 peak() const;

 private:
  mutable std::mutex mutex_;
  std::function<bool(u64)> give_back_;
  u64 target_ = kUnlimited;
  u64 limit_ = kUnlimited;
  u64 used_ = 0;
  u64 peak_ = 0;
};

/// How many threads may ask for huge pages of a file, perhaps none, and for how much at a time: a
/// power of two, from one huge page up.
struct HugePageBudget {
  unsigned threads = 0;
  u64 step_bytes = 0;
};

/// A page-aligned range of addresses, in host or GPU memory. It takes real memory only as it is
/// committed, and never moves, so it can grow while other threads use it.
class Region {
 public:
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  virtual ~Region() { meter_.remove(committed_); }

  [[nodiscard]] u8* data() const { return data_; }
  [[nodiscard]] u64 capacity() const { return capacity_; }

  /// Makes the first `bytes` usable, at most `capacity()`. One thread at a time.
  void commit(u64 bytes);

 protected:
  Region(MemoryMeter& meter, u64 capacity) : capacity_(capacity), meter_(meter) {}
  void set_data(u8* data) { data_ = data; }

  /// Backs the addresses from `committed` up to at least `wanted`, and returns where it stopped.
  virtual u64 extend(u64 /*committed*/, u64 wanted) { return wanted; }

 private:
  u8* data_ = nullptr;
  u64 capacity_;
  u64 committed_ = 0;
  MemoryMeter& meter_;
};

/// Ordinary host memory, in huge pages if it is large enough to gain by them.
class HostRegion : public Region {
 public:
  HostRegion(MemoryMeter& meter, u64 capacity);
  ~HostRegion() override;

 private:
  u64 extend(u64 committed, u64 wanted) override;

  void* mapping_ = nullptr;
  u64 mapped_bytes_ = 0;
};

/// Copies to a target that nothing will read soon. Stores that bypass the cache spare
/// reading the target first, and so halve the time.
void copy_past_cache(u8* target, Bytes source);

}  // namespace gpusort
