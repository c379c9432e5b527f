// The hybrid radix-bitonic sort on host threads.
#include <algorithm>
#include <atomic>

#include "backend/merge_path.hpp"
#include "backend/networks.hpp"
#include "cpu/bitonic.hpp"
#include "cpu/cpu_executor.hpp"
#include "cpu/pivot_word.hpp"
#include "cpu/radix.hpp"

namespace gpusort {
namespace {

/// Above this size, a radix pass costs less than the network's further steps.
constexpr u32 kNetworkGroup = 512;
/// Neighbouring buckets go through the network together up to this size, to fill its vectors.
constexpr u32 kJoinedBuckets = 64;
constexpr u32 kMinParallelGroup = 32 * kKiB;
/// After this many rounds that split off little, a group is sorted by PivotWords.
constexpr u8 kMaxStalls = 2;

/// The ranks [begin, end), whose keys agree before `depth`.
struct Group {
  u32 begin;
  u32 end;
  u32 depth;
  u32 round_size = 0;  ///< The size of the group in which its last round began.
  u8 round = 0;
  u8 stalls = 0;  ///< The recent rounds that left it nearly as large as it was.
  u8 side = 0;    ///< Which of the two arrays holds its pairs.

  [[nodiscard]] u32 size() const { return end - begin; }
  [[nodiscard]] Group part(u32 from, u32 to) const {
    return {from, to, depth, round_size, round, stalls, side};
  }

  void begin_round() {
    if (round > 0 && size() > round_size - round_size / 8) ++stalls;
    if (size() <= round_size / 4) stalls = 0;
    round_size = size();
    ++round;
  }

  [[nodiscard]] bool has_pivot() const { return stalls >= kMaxStalls; }
  /// The depth before which keys agree whose words are equal, whatever the word.
  [[nodiscard]] u32 rest_depth() const { return has_pivot() ? depth : depth + 8; }
};

/// Groups are disjoint ranges of `order` and of both arrays of pairs, so threads need no locks.
/// Every step keeps records that tie in ascending order.
class HybridSort {
 public:
  HybridSort(const KeyTable& keys, u32* order, u32 count, ThreadPool& pool, Arena& workspace)
      : keys_(keys),
        order_(order),
        count_(count),
        pairs_{workspace.take<Pair>(count), workspace.take<Pair>(count)},
        pool_(pool),
        parallel_size_(std::max(kMinParallelGroup, count / (2 * pool.size()))) {}

  /// Sorts a group whose record numbers stand in `order_`.
  void sort_records(Group group) const {
    if (group.size() < 2 || ends_by(group.depth)) return;
    if (group.size() <= kTinyGroup) {
      group.stalls = 0;
      load_words(group, group.depth);
      return sort_tiny(group);
    }
    group.begin_round();
    if (group.has_pivot()) {
      load_pivot_words(group);
      return group.round > kMaxRounds ? compare_and_sort(group) : sort_pairs(group);
    }
    group.depth = load_past_shared_prefix(group);
    if (group.depth == kNoDifference) return;
    // If all words are equal here, the keys differ only in padding, and more rounds cannot help.
    if (group.round > kMaxRounds || varying_bits(group) == 0) return compare_and_sort(group);
    sort_pairs(group);
  }

 private:
  /// Whether keys are equal if they agree before `depth`.
  [[nodiscard]] bool ends_by(u32 depth) const {
    return keys_.ends_by(depth) || depth >= common_size_;
  }

  [[nodiscard]] u32 threads_for(const Group& group) const {
    return group.size() >= parallel_size_ ? pool_.size() : 1;
  }

  /// Calls `body(part)` for parts of `group`, in parallel if it is large.
  template <class Body>
  void split(const Group& group, const Body& body) const {
    pool_.check_cancelled();
    if (threads_for(group) == 1) return body(group);
    pool_.for_ranges(group.size(), kRecordGrain, [&](u64 from, u64 to) {
      body(group.part(group.begin + u32(from), group.begin + u32(to)));
    });
  }

  /// Fills the group's pairs with the words at `depth`. It also compares each key with the group's
  /// first key, from the group's own depth up to `limit`, and returns the least `first_difference`.
  u32 load_words(const Group& group, u32 depth, u32 limit = 0) const {
    const KeyView first = keys_[order_[group.begin]];
    // The first round meets the records in the order in which they lie.
    const bool is_first_round = group.size() == count_;
    const bool prefetches = !is_first_round || keys_.records.format.states_size();
    std::atomic<bool> sizes_differ = false;
    u32 least = kNoDifference;
    split(group, [&](const Group& part) {
      const KeyTable keys = keys_;
      Pair* pairs = pairs_[part.side];
      u32 found = kNoDifference;
      u32 size_bits = 0;
      for (u32 i = part.begin; i < part.end; ++i) {
        if (prefetches) prefetch_ahead(part, i);
        const KeyView key = keys[order_[i]];
        size_bits |= key.size() ^ first.size();
        pairs[i] = {key.word(depth), order_[i]};
        if (limit > part.depth)
          found = std::min(found, first_difference(first, key, part.depth, limit));
      }
      atomic_min(&least, found);
      if (size_bits != 0) sizes_differ.store(true, std::memory_order_relaxed);
    });
    if (is_first_round && !sizes_differ) common_size_ = first.size();
    return least;
  }

  void load_pivot_words(const Group& group) const {
    const KeyView pivot = keys_[order_[group.begin + group.size() / 2]];
    split(group, [&](const Group& part) {
      const KeyTable keys = keys_;
      for (u32 i = part.begin; i < part.end; ++i) {
        prefetch_ahead(part, i);
        pairs_[part.side][i] = {PivotWord(keys[order_[i]], pivot, part.depth).word(), order_[i]};
      }
    });
  }

  /// Call it for each rank of `part` in turn.
  void prefetch_ahead(const Group& part, u32 rank) const {
    if ((rank - part.begin) % kPrefetchRecords == 0)
      keys_.prefetch_keys(order_ + rank, std::min(kPrefetchRecords, part.end - rank), part.depth);
  }

  /// Loads the words at the first depth where the group's keys differ, and returns that depth, or
  /// `kNoDifference`. It probes in growing steps. A few keys predict each step's outcome, so that
  /// most groups are probed and loaded in one pass.
  [[nodiscard]] u32 load_past_shared_prefix(Group group) const {
    constexpr u32 kSamples = 8;
    const KeyView first = keys_[order_[group.begin]];
    for (u64 step = 64;; step *= 2) {
      const auto limit = static_cast<u32>(std::min<u64>(group.depth + step, kMaxKeyBytes));
      u32 guess = limit;
      for (u64 i = 1; i <= kSamples && guess > group.depth; ++i) {
        const KeyView key = keys_[order_[group.begin + (group.size() - 1) * i / kSamples]];
        guess = std::min(guess, first_difference(first, key, group.depth, guess));
      }
      const u32 found = load_words(group, guess, guess);
      if (guess < limit && found >= guess) return guess;
      if (found == kNoDifference) return found;
      if (found < limit) {
        load_words(group, found);
        return found;
      }
      group.depth = limit;
    }
  }

  [[nodiscard]] u64 varying_bits(const Group& group) const {
    const Pair* pairs = pairs_[group.side];
    const u64 first = pairs[group.begin].word;
    std::atomic<u64> varying = 0;
    split(group, [&](const Group& part) {
      u64 bits = 0;
      for (u32 i = part.begin; i < part.end; ++i) bits |= pairs[i].word ^ first;
      varying.fetch_or(bits, std::memory_order_relaxed);
    });
    return varying;
  }

  void store_records(const Group& group) const {
    split(group, [&](const Group& part) {
      for (u32 i = part.begin; i < part.end; ++i) order_[i] = pairs_[part.side][i].record;
    });
  }

  /// Sorts a group whose pairs hold the words at its depth, and leaves the result in `order_`.
  void sort_pairs(Group group) const {
    if (group.size() == 0) return;
    const u64 varying = varying_bits(group);
    if (varying == 0) {
      store_records(group);
      const PivotWord word(pairs_[group.side][group.begin].word);
      group.depth = group.has_pivot() ? word.shared_depth() : group.depth + 8;
      if (group.depth != kNoDifference) sort_records(group);
    } else if (group.size() <= kTinyGroup) {
      sort_tiny(group);
    } else if (group.size() <= kNetworkGroup) {
      sort_by_network(group, leading_zeros(varying));
    } else {
      sort_by_radix(group, std::max(bit_width(varying), 8U) - 8);
    }
  }

  void sort_tiny(const Group& group) const {
    Pair pairs[kTinyGroup];
    std::copy_n(pairs_[group.side] + group.begin, group.size(), pairs);
    odd_even_sort(pairs, group.size(), PairOrder{keys_, group.rest_depth()});
    for (u32 i = 0; i < group.size(); ++i) order_[group.begin + i] = pairs[i].record;
  }

  /// The payload, each pair's position, takes the place of the words' lowest bits. Pairs that tie
  /// on the bits above it are sorted again.
  void sort_by_network(Group group, u32 shared_bits) const {
    const u32 lost_bits = bit_width(group.size() - 1);
    const u32 tie_shift = lost_bits - std::min(lost_bits, shared_bits);
    run_network(group, shared_bits, lost_bits);
    group.side ^= 1;
    if (!group.has_pivot() && !ends_by(group.depth + 8)) prefetch_ties(group);
    const Pair* pairs = pairs_[group.side];
    for (u32 begin = group.begin, end = begin; begin < group.end; begin = end) {
      order_[begin] = pairs[begin].record;
      ++end;
      while (end < group.end && (pairs[end].word ^ pairs[begin].word) >> tie_shift == 0) ++end;
      if (end - begin > 1) sort_pairs(group.part(begin, end));
    }
  }

  /// Records whose words are equal need their next bytes. Few tie with each other, so their cache
  /// misses overlap only if all ties of the network are fetched together.
  GPUSORT_NOINLINE void prefetch_ties(const Group& group) const {
    const Pair* pairs = pairs_[group.side];
    u32 tied[kNetworkGroup];
    u32 count = 0;
    for (u32 i = group.begin; i < group.end; ++i) {
      tied[count] = pairs[i].record;
      count += (i > group.begin && pairs[i - 1].word == pairs[i].word) ||
                       (i + 1 < group.end && pairs[i + 1].word == pairs[i].word)
                   ? 1
                   : 0;
    }
    keys_.prefetch_keys(tied, count, group.depth + 8);
  }

  /// Not inlined, to keep its array off the stack during the recursion.
  GPUSORT_NOINLINE void run_network(const Group& group, u32 shared_bits, u32 lost_bits) const {
    const Pair* source = pairs_[group.side] + group.begin;
    Pair* target = pairs_[group.side ^ 1] + group.begin;
    const u32 size = group.size();
    const u64 payload = (u64{1} << lost_bits) - 1;
    alignas(64) u64 elements[kNetworkGroup + kMaxLanes];
    for (u32 i = 0; i < size; ++i) elements[i] = (source[i].word << shared_bits & ~payload) | i;
    bitonic_sort(elements, size);
    for (u32 i = 0; i < size; ++i) target[i] = source[elements[i] & payload];
  }

  void sort_by_radix(Group group, u32 shift) const {
    const u32 threads = threads_for(group);
    BucketStarts starts = radix_pass(pairs_[group.side], pairs_[group.side ^ 1], group.begin,
                                     group.end, shift, pool_, threads);
    group.side ^= 1;
    u32 parts = 0;
    for (u32 bucket = 1; bucket <= kBuckets; ++bucket) {
      const bool joins_next =
          bucket < kBuckets && starts[bucket + 1] - starts[parts] <= kJoinedBuckets;
      if (!joins_next && starts[bucket] > starts[parts]) starts[++parts] = starts[bucket];
    }
    const auto sort_part = [&](u64 i) { sort_pairs(group.part(starts[i], starts[i + 1])); };
    if (threads > 1) return pool_.for_each(parts, sort_part);
    for (u32 i = 0; i < parts; ++i) sort_part(i);
  }

  /// A merge sort, in which all threads share every level.
  void compare_and_sort(Group group) const {
    const PairOrder before{keys_, group.rest_depth()};
    const u32 threads = threads_for(group);
    std::vector<u32> starts(threads + 1);
    for (u64 i = 0; i <= threads; ++i) starts[i] = group.begin + u32(group.size() * i / threads);
    pool_.for_each(threads, [&](u64 i) {
      std::sort(pairs_[group.side] + starts[i], pairs_[group.side] + starts[i + 1],
                [&](Pair a, Pair b) {
                  pool_.check_cancelled();
                  return before(a, b);
                });
    });
    for (u32 width = 1; width < threads; width *= 2, group.side ^= 1) {
      const Pair* source = pairs_[group.side];
      Pair* target = pairs_[group.side ^ 1];
      pool_.for_each(threads, [&](u64 i) {
        merge_part(
            ranges_at_level(starts.data(), threads, width, u32(i) / (2 * width)), starts[i],
            starts[i + 1], [&](u32 a, u32 b) { return before(source[a], source[b]); },
            [&](u32 place, u32 from) { target[place] = source[from]; });
      });
    }
    store_records(group);
  }

  const KeyTable keys_;
  u32* const order_;
  const u32 count_;
  Pair* const pairs_[2];
  ThreadPool& pool_;
  const u32 parallel_size_;
  mutable u32 common_size_ = kNoDifference;  // Set in the first round, if all keys have one size.
};

}  // namespace

void CpuExecutor::sort(const KeyTable& keys, u32* order, u32 count) {
  const Arena::Scope scope(workspace_);
  HybridSort(keys, order, count, pool_, workspace_).sort_records({0, count, 0});
}

}  // namespace gpusort
