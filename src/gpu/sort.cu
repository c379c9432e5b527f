// The hybrid radix-bitonic sort, round by round.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "backend/networks.hpp"
#include "backend/pair.hpp"
#include "gpu/groups.cuh"
#include "keys/hash.hpp"

namespace gpusort {
namespace {

/// How many words are sampled to choose the bits to sort on.
constexpr u32 kSamples = 2048;

/// The members that one thread loads, so that few threads contend for `used_bits`.
constexpr u32 kLoadsPerThread = 8;

/// One round's members, before they are sorted.
struct Members {
  KeyTable keys;
  GroupList list;
  WordLayout layout;
  const u32* order;

  __device__ Pair operator[](u32 member) const {
    const u32 number = list.group_of(member);
    const Group& group = list.groups[number];
    const u32 record = order[group.rank + member - group.first_member];
    return {layout.word(number, keys[record].word(group.depth)), record};
  }
};

/// Makes each member's pair, and ORs all words into `used_bits`.
template <class Word>
__global__ void __launch_bounds__(kBlockThreads)
    load_pairs(const __grid_constant__ Members members, Word* words, u32* records, u64* used_bits) {
  u64 used = 0;
  u64 member = u64{blockIdx.x} * kLoadsPerThread * kBlockThreads + threadIdx.x;
  for (u32 i = 0; i < kLoadsPerThread && member < members.list.members;
       ++i, member += kBlockThreads) {
    const Pair pair = members[static_cast<u32>(member)];
    words[member] = static_cast<Word>(pair.word);
    if (records != members.order) records[member] = pair.record;
    used |= pair.word;
  }
  if ((used & ~*static_cast<volatile u64*>(used_bits)) != 0) {
    atomicOr(reinterpret_cast<unsigned long long*>(used_bits), used);
  }
}

/// Returns the highest multiple of 8 such that the bits from there up leave only small groups:
/// enough bits to number all members, and enough to tell all sampled words apart.
u32 choose_low_bit(GpuExecutor& executor, const Members& members) {
  const u32 count = members.list.members;
  if (count < 4 * kSamples) return 0;
  const Arena::Scope scope(executor.workspace());
  u64* sampled = executor.workspace().take<u64>(kSamples);
  const u32 stride = count / kSamples;
  executor.for_each(kSamples, [=] __device__(u64 i) {
    sampled[i] = members[static_cast<u32>(i * stride + scramble(i) % stride)].word;
  });
  std::vector<u64> samples(kSamples);
  executor.copy_out(samples.data(), sampled, kSamples * sizeof(u64));
  std::sort(samples.begin(), samples.end());

  const u32 high_bit = bit_width(samples.back());
  u32 low_bit = high_bit - std::min(high_bit, bit_width(count) + 2);
  for (u32 i = 1; i < kSamples; ++i) {
    low_bit = std::min(low_bit, bit_width((samples[i] ^ samples[i - 1]) >> 1));
  }
  return low_bit / 8 * 8;
}

/// Sorts by the bits from `low_bit` up, and then finishes the ties. With `in_place`, the members
/// are all of `order`, which then serves as one of the radix sort's buffers.
template <class Word>
void sort_words(GpuExecutor& executor, const Members& members, u32 low_bit, bool in_place,
                u32* order, GroupList& large) {
  Arena& workspace = executor.workspace();
  const Arena::Scope scope(workspace);
  const u32 count = members.list.members;
  cub::DoubleBuffer<Word> words(workspace.take<Word>(count), workspace.take<Word>(count));
  cub::DoubleBuffer<u32> records(in_place ? order : workspace.take<u32>(count),
                                 workspace.take<u32>(count));
  const u64 zero = 0;
  u64* used_bits = stash(executor, &zero, 1);
  const auto blocks = static_cast<unsigned>(ceil_div(count, kLoadsPerThread * kBlockThreads));
  load_pairs<<<blocks, kBlockThreads, 0, executor.stream()>>>(members, words.Current(),
                                                              records.Current(), used_bits);
  check(cudaGetLastError());

  // Bits that are zero in every word, such as those past short keys, need no pass.
  const u64 used = fetch(executor, used_bits);
  if (used == 0 || low_bit <= trailing_zeros(used)) low_bit = 0;
  if (used != 0) {
    executor.run_cub([&](void* memory, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(memory, bytes, words, records, count,
                                             std::max(low_bit, trailing_zeros(used)),
                                             bit_width(used), executor.stream());
    });
  }
  finish_ties(executor, members.keys,
              {members.list, members.layout, words.Current(), records.Current(), low_bit}, order,
              large);
}

/// Sorts all groups of `ready` by their next word, in one radix call. Groups that need another
/// round go to `large`.
void sort_round(GpuExecutor& executor, const KeyTable& keys, const GroupList& ready, bool in_place,
                u32* order, GroupList& large) {
  Members members{keys, ready, {static_cast<u32>(round_up(bit_width(ready.count - 1), 8))}, order};
  const u32 low_bit = choose_low_bit(executor, members);
  if (low_bit < 32) return sort_words<u64>(executor, members, low_bit, in_place, order, large);
  members.layout.bits = 32;
  sort_words<u32>(executor, members, low_bit - 32, in_place, order, large);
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
    sort_round(*this, keys, ready, /*in_place=*/round == 0, order, pending);
  }
}

void GpuExecutor::exclusive_sum(u64* values, u64 count) {
  run_cub([&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, values, values, static_cast<u32>(count),
                                         stream());
  });
}

}  // namespace gpusort
