// The steps in this folder are written once, and run on either backend's executor. The sort, merge
// and gather kernels are not among them: each backend has its own.
#pragma once

#include <concepts>
#include <vector>

#include "backend/tables.hpp"
#include "base/arena.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

struct Tiles;

/// Runs steps one after the other in a backend's memory. A step may still be running when its call
/// returns, but `copy_out` and `finish` wait for all earlier steps.
template <class E>
concept Executor = requires(E executor, u64* values, u32* order, const KeyTable& keys,
                            const Tiles& tiles, void* memory, u32 size) {
  { E::kIsHost } -> std::convertible_to<bool>;
  /// The bytes that one thread scans for record ends, a multiple of 64 and at least 512.
  { E::kScanBytes } -> std::convertible_to<u64>;
  /// The most records in a tile, and the most runs that one level of a merge takes.
  { E::kTileRecords } -> std::convertible_to<u32>;
  { E::kMaxMergeRuns } -> std::convertible_to<u32>;

  { executor.workspace() } -> std::same_as<Arena&>;
  /// For work that only the host can do. These threads may call `copy_in` and `copy_out`.
  { executor.host_threads() } -> std::same_as<ThreadPool&>;
  /// Returns a guard that a thread must hold while it makes the calls below.
  executor.activate();
  // Also `for_each(count, body, grain)`, which calls `body(i)` for each i below `count` in any
  // order. `grain` is the fewest calls that are worth a host thread.
  executor.exclusive_sum(values, size);
  executor.copy_in(memory, memory, size);
  executor.copy_out(memory, memory, size);
  executor.finish();

  /// The hybrid sort, of `size` record numbers that are given in ascending order.
  executor.sort(keys, order, size);
  executor.merge(keys, tiles, order);
};

/// A `grain` for bodies that each take about as long as handling one record.
inline constexpr u64 kRecordGrain = 8192;

/// Reads one value from the backend's memory.
template <class E, class T>
T fetch(E& executor, const T* source) {
  T value{};
  executor.copy_out(&value, source, sizeof value);
  return value;
}

/// Reads an array from the backend's memory.
template <class E, class T>
std::vector<T> fetch_all(E& executor, const T* source, u64 count) {
  std::vector<T> values(count);
  if (count > 0) executor.copy_out(values.data(), source, count * sizeof(T));
  return values;
}

/// Copies an array from the host into the workspace.
template <class E, class T>
T* stash(E& executor, const T* source, u64 count) {
  T* target = executor.workspace().template take<T>(count);
  if (count > 0) executor.copy_in(target, source, count * sizeof(T));
  return target;
}

/// `partition_point`, for a predicate that reads the backend's memory.
template <class E, class Predicate>
u32 search(E& executor, u32 low, u32 high, Predicate before) {
  const Arena::Scope scope(executor.workspace());
  u32* found = executor.workspace().template take<u32>(1);
  executor.for_each(1,
                    [=] GPUSORT_HD(u64) { *found = gpusort::partition_point(low, high, before); });
  return fetch(executor, found);
}

/// Returns an exclusive prefix sum in the workspace: the sum of `size_of(j)` over j < i, for each i
/// up to `count`.
template <class E, class SizeOf>
u64* running_sums(E& executor, u64 count, SizeOf size_of, u64 grain = kRecordGrain) {
  u64* sums = executor.workspace().template take<u64>(count + 1);
  executor.for_each(
      count + 1, [=] GPUSORT_HD(u64 i) { sums[i] = i < count ? size_of(i) : 0; }, grain);
  executor.exclusive_sum(sums, count + 1);
  return sums;
}

}  // namespace gpusort
