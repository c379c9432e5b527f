#include "run/slice.hpp"

#include <algorithm>
#include <tuple>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

/// An index that counts the packets that are read of it.
struct CountedIndex final : PacketSource {
  [[nodiscard]] std::vector<u8> read(u64& offset) const override {
    ++reads;
    return log.read(offset);
  }

  PacketLog log{"", kUnlimited};
  mutable u64 reads = 0;
};

/// A block as (first key, run, number, bytes), which sorts as the blocks start.
using Start = std::tuple<std::string, u32, u64, u64>;

SharedRun add_run(CountedIndex& index, std::span<const Start> starts) {
  IndexWriter writer(index.log);
  for (const auto& [text, run, number, bytes] : starts) {
    const Bytes key = as_bytes(text);
    writer.add({{bytes, 1, 0}, {{{0, number, bytes}, bytes}}}, static_cast<u32>(key.size()),
               key.first(std::min<u64>(key.size(), kKeyHeadBytes)),
               [&](u32 depth, MutableBytes target) {
                 std::ranges::copy(key.subspan(depth, target.size()), target.begin());
               });
  }
  return {writer.run(), write_summary(index.log, writer.run()), &index};
}

/// Returns the starts of all blocks in order.
std::vector<Start> add_runs(CountedIndex& index, std::vector<SharedRun>& runs, u32 count,
                            const std::function<std::vector<std::string>()>& draw_keys,
                            Random& random) {
  std::vector<Start> all;
  for (u32 run = 0; run < count; ++run) {
    std::vector<std::string> keys = draw_keys();
    std::ranges::sort(keys);
    const std::size_t first = all.size();
    for (const std::string& key : keys)
      all.emplace_back(key, run, all.size() - first, 1 + random.below(9));
    runs.push_back(add_run(index, std::span(all).subspan(first)));
  }
  std::ranges::sort(all);
  return all;
}

TEST(Slices, AreCutWhereAWalkThroughAllBlocksWouldCutThem) {
  for (u64 seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::string prefix(random.pick<u64>({0, 0, kKeyHeadBytes + 5}), 'p');
    const u64 letters = random.below(6);
    const auto draw_keys = [&] {
      std::vector<std::string> keys(1 + random.below(100));
      for (std::string& key : keys) key = prefix + random.text(random.below(letters + 1), "abc");
      return keys;
    };
    CountedIndex index;
    std::vector<SharedRun> runs;
    const std::vector<Start> all =
        add_runs(index, runs, random.pick({1U, 2U, 7U}), draw_keys, random);
    std::vector<u64> before = {0};
    for (const Start& start : all) before.push_back(before.back() + std::get<3>(start));

    const u64 count = random.pick<u64>({2, 5, 40});
    const auto cut = [&](u64 i) -> u64 {
      return std::ranges::lower_bound(before, before.back() * i / count) - before.begin();
    };
    for (u64 i = 0; i < count; ++i) {
      const Slice slice = find_slice(runs, i, count, false);
      ASSERT_EQ(std::pair(slice.begin, slice.end), std::pair(cut(i), cut(i + 1)));
    }
  }
}

TEST(Slices, AreFoundByReadingLittleOfTheIndex) {
  constexpr u32 kRuns = 4;
  constexpr u64 kBlocks = 10'000;
  Random random(1);
  const auto draw_keys = [&] {
    std::vector<std::string> keys(kBlocks);
    for (std::string& key : keys) key = random.bytes(8);
    return keys;
  };
  CountedIndex index;
  std::vector<SharedRun> runs;
  add_runs(index, runs, kRuns, draw_keys, random);
  EXPECT_EQ(find_slice(runs, 7, 10, false).runs.size(), kRuns);
  EXPECT_LT(index.reads, kRuns * kBlocks / 25);
}

}  // namespace
}  // namespace gpusort::test
