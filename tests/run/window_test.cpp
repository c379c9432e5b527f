#include "run/window.hpp"

#include <algorithm>
#include <tuple>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

/// A record as (key, run, position), which is also its place in the merged order.
using Placed = std::tuple<std::string, u32, u64>;

Bytes bytes_of(const std::string& text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}

/// Indexes a run of one-byte records. A block's place is (run, position of its first record).
gpusort::Run index_run(PacketLog& log, Random& random, const std::vector<Placed>& records) {
  IndexWriter writer(log);
  for (u64 position = 0; position < records.size();) {
    const u64 count = std::min<u64>(1 + random.below(8), records.size() - position);
    const Bytes key = bytes_of(std::get<0>(records[position]));
    writer.add({{count, count, 0}, {{{std::get<1>(records[position]), position, count}, count}}},
               static_cast<u32>(key.size()), key.first(std::min<u64>(key.size(), kKeyHeadBytes)),
               [&](u32 depth, MutableBytes target) {
                 std::ranges::copy(key.subspan(depth, target.size()), target.begin());
               });
    position += count;
  }
  return writer.run();
}

TEST(Windows, HoldEveryRecordOnceInOrderAndStaySmallForAnyKeys) {
  const Scratch scratch;
  for (u64 seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::string prefix(random.pick<u64>({0, 0, kKeyHeadBytes - 1, 20'000}), 'p');
    const u64 key_letters = random.below(6);  // At 0, all keys are equal.
    PacketLog log(scratch.folder(), 500);
    std::vector<std::vector<Placed>> records(1 + random.below(6));
    std::vector<gpusort::Run> runs;
    std::vector<Placed> expected;
    for (u32 run = 0; run < records.size(); ++run) {
      std::vector<std::string> keys(random.below(120));
      for (std::string& key : keys)
        key = prefix + random.text(random.below(key_letters + 1), "abc");
      std::ranges::sort(keys);
      for (const std::string& key : keys) records[run].emplace_back(key, run, records[run].size());
      expected.insert(expected.end(), records[run].begin(), records[run].end());
      runs.push_back(index_run(log, random, records[run]));
    }
    std::ranges::sort(expected);

    const u64 room = 8 * (runs.size() + 1) + random.below(60);
    WindowCursor cursor(log, runs, {});
    std::vector<Placed> merged;
    u64 finished = 0;
    while (const std::optional<Window> window = cursor.next({room, room, 0}, kUnlimited)) {
      std::vector<Placed> loaded;
      for (const Block& block : window->blocks) {
        const Place& place = block.extents.front().place;
        std::copy_n(&records[place.file][place.offset], place.size, std::back_inserter(loaded));
      }
      ASSERT_LE(loaded.size(), room);
      const Cuts& cuts = window->cuts;
      const std::size_t before = merged.size();
      std::ranges::copy_if(loaded, std::back_inserter(merged), [&](const Placed& record) {
        return (!cuts.begin || record >= loaded[*cuts.begin]) &&
               (!cuts.end || record < loaded[*cuts.end]);
      });
      std::sort(merged.begin() + static_cast<std::ptrdiff_t>(before), merged.end());
      for (const Place& place : window->finished) finished += place.size;
    }
    ASSERT_TRUE(merged == expected);
    EXPECT_EQ(finished, expected.size());
  }
}

}  // namespace
}  // namespace gpusort::test
