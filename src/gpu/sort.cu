// The hybrid radix-bitonic sort, round by round.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "gpu/groups.cuh"
#include "keys/hash.hpp"

namespace gpusort {
namespace {

/// After so many rounds a comparison sort takes over, so that no input is quadratic.
constexpr u32 kMaxRounds = 32;

/// The words that are looked at to choose how many bits to sort on.
constexpr u32 kSamples = 2048;

/// Makes each member's pair, and ORs all words into `used_bits`.
__global__ void __launch_bounds__(kBlockThreads)
    load_pairs(const KeyTable keys, const GroupList list, const WordLayout layout, const u32* order,
               u64* words, u32* records, u64* used_bits) {
  if (thread_index() >= list.members) return;
  const auto member = static_cast<u32>(thread_index());
  const u32 number = list.group_of(member);
  const Group& group = list.groups[number];
  const u32 record = order[group.rank + member - group.first_member];
  const u64 word = layout.word(number, keys[record].word(group.depth));
  words[member] = word;
  records[member] = record;
  if ((word & ~*static_cast<volatile u64*>(used_bits)) != 0) {
    atomicOr(reinterpret_cast<unsigned long long*>(used_bits), word);
  }
}

/// Returns the highest multiple of 8 such that the bits from there up leave only small groups:
/// enough bits to number all members, and enough to tell all sampled words apart.
u32 choose_low_bit(GpuExecutor& executor, const u64* words, u32 count, u32 high_bit) {
  if (count < 4 * kSamples) return 0;
  const Arena::Scope scope(executor.workspace());
  u64* sampled = executor.workspace().take<u64>(kSamples);
  const u32 stride = count / kSamples;
  executor.for_each(
      kSamples, [=] __device__(u64 i) { sampled[i] = words[i * stride + scramble(i) % stride]; });
  std::vector<u64> samples(kSamples);
  executor.copy_out(samples.data(), sampled, kSamples * sizeof(u64));
  std::sort(samples.begin(), samples.end());

  u32 low_bit = high_bit - std::min(high_bit, bit_width(count) + 2);
  for (u32 i = 1; i < kSamples; ++i) {
    low_bit = std::min(low_bit, bit_width((samples[i] ^ samples[i - 1]) >> 1));
  }
  return low_bit / 8 * 8;
}

/// Sorts all groups of `ready` by their next word, in one radix call. Those that remain go to
/// `large`.
void sort_round(GpuExecutor& executor, const KeyTable& keys, const GroupList& ready, u32* order,
                GroupList& large) {
  Arena& workspace = executor.workspace();
  const Arena::Scope scope(workspace);
  const u32 count = ready.members;
  cub::DoubleBuffer<u64> words(workspace.take<u64>(count), workspace.take<u64>(count));
  cub::DoubleBuffer<u32> records(workspace.take<u32>(count), workspace.take<u32>(count));

  const WordLayout layout{static_cast<u32>(round_up(bit_width(ready.count - 1), 8))};
  const u64 zero = 0;
  u64* used_bits = stash(executor, &zero, 1);
  load_pairs<<<static_cast<unsigned>(ceil_div(count, kBlockThreads)), kBlockThreads, 0,
               executor.stream()>>>(keys, ready, layout, order, words.Current(), records.Current(),
                                    used_bits);
  check(cudaGetLastError());

  // Bits that are zero in every word, such as those past short keys, need no pass.
  const u64 used = fetch(executor, used_bits);
  u32 low_bit = 0;
  if (used != 0) {
    low_bit = choose_low_bit(executor, words.Current(), count, bit_width(used));
    executor.run_cub([&](void* memory, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(memory, bytes, words, records, count,
                                             std::max(low_bit, trailing_zeros(used)),
                                             bit_width(used), executor.stream());
    });
    if (low_bit <= trailing_zeros(used)) low_bit = 0;
  }
  finish_ties(executor, keys, {ready, layout, words.Current(), records.Current(), low_bit}, order,
              large);
}

}  // namespace

void GpuExecutor::sort(const KeyTable& keys, u32* order, u32 count) {
  if (count < 2) return;
  const Arena::Scope scope(workspace_);
  const u64 capacity = count / kMaxNetworkGroup + std::min(count, kMaxLongGroups);
  GroupList pending(*this, capacity);
  GroupList spare(*this, capacity);
  GroupList ready(*this, capacity);
  pending.clear(*this);
  for_each(1, [=] __device__(u64) { pending.append(0, count, 0); });
  pending.count = 1;
  pending.members = count;

  for (u32 round = 0; pending.count > 0; ++round) {
    skip_shared_prefixes(*this, keys, order, pending, spare, ready);
    if (ready.count == 0) return;
    if (round == kMaxRounds) {
      return compare_and_sort(*this, keys, ready, workspace_.take<u64>(ready.members), order);
    }
    sort_round(*this, keys, ready, order, pending);
  }
}

void GpuExecutor::exclusive_sum(u64* values, u64 count) {
  run_cub([&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, values, values, static_cast<u32>(count),
                                         stream());
  });
}

}  // namespace gpusort
