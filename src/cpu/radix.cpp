#include "cpu/radix.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace gpusort {
namespace {

using Counts = std::array<u32, kBuckets>;

/// This many pairs fill three cache lines exactly.
constexpr u32 kLinePairs = 16;
/// Fewer pairs than this stay in the cache, where buffering them is a loss.
constexpr u64 kMinBufferedPairs = 64 * kKiB;

u32 digit(const Pair& pair, u32 shift) { return static_cast<u8>(pair.word >> shift); }

/// Collects each bucket's pairs until they fill whole cache lines of `target`, so that the writes
/// of 256 streams do not evict one another's lines half filled.
GPUSORT_NOINLINE void scatter_buffered(std::span<const Pair> pairs, u32 shift, const Counts& starts,
                                       Pair* target) {
  alignas(64) Pair lines[kBuckets][kLinePairs];
  Counts next = starts;
  const auto flush_part = [&](u32 bucket, u32 line_start) {
    const u32 first = std::max(line_start, starts[bucket]);
    std::copy_n(lines[bucket] + first % kLinePairs, next[bucket] - first, target + first);
  };
  for (const Pair& pair : pairs) {
    const u32 bucket = digit(pair, shift);
    const u32 place = next[bucket]++;
    lines[bucket][place % kLinePairs] = pair;
    if (place % kLinePairs != kLinePairs - 1) continue;
    const u32 line_start = place + 1 - kLinePairs;
    if (line_start >= starts[bucket]) {
      std::memcpy(target + line_start, lines[bucket], sizeof lines[bucket]);
    } else {
      flush_part(bucket, line_start);
    }
  }
  for (u32 bucket = 0; bucket < kBuckets; ++bucket) {
    flush_part(bucket, next[bucket] - next[bucket] % kLinePairs);
  }
}

void scatter(std::span<const Pair> pairs, u32 shift, Counts& starts, Pair* target) {
  if (pairs.size() >= kMinBufferedPairs) return scatter_buffered(pairs, shift, starts, target);
  for (const Pair& pair : pairs) target[starts[digit(pair, shift)]++] = pair;
}

}  // namespace

BucketStarts radix_pass(const Pair* source, Pair* target, u32 begin, u32 end, u32 shift,
                        ThreadPool& pool, u32 parts) {
  const auto part_of = [&](u64 part) {
    const u64 size = end - begin;
    return std::span(source + begin + size * part / parts,
                     source + begin + size * (part + 1) / parts);
  };
  std::vector<Counts> counts(parts);
  pool.for_each(parts, [&](u64 part) {
    Counts local{};
    for (const Pair& pair : part_of(part)) ++local[digit(pair, shift)];
    counts[part] = local;
  });

  BucketStarts starts;
  u32 next = begin;
  for (u32 bucket = 0; bucket < kBuckets; ++bucket) {
    starts[bucket] = next;
    for (Counts& of_part : counts) next += std::exchange(of_part[bucket], next);
  }
  starts[kBuckets] = next;

  pool.for_each(parts, [&](u64 part) { scatter(part_of(part), shift, counts[part], target); });
  return starts;
}

}  // namespace gpusort
