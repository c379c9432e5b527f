// Several workers. The program of tests/faults runs these too, on GPUs that the CPU plays.
#include <algorithm>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

class Workers : public BackendTest {
 protected:
  [[nodiscard]] Options with_workers(u64 count) const {
    Options chosen = options().set_gpu_memory(64 * kMiB).set_memory(64 * kMiB);
    for (u64 i = 0; i < count; ++i) chosen.add_device(0);
    return chosen;
  }

  std::string on_the_cpu(const std::string& input, const Layout& layout) {
    sort_files({scratch.write("in", input)}, scratch.path("expected"), layout,
               options().set_backend(BackendChoice::kCpu));
    return scratch.read("expected");
  }
};

/// Text that is also CSV, and records of 10 bytes.
std::string rows(Random& random, u64 count) {
  std::string text;
  for (u64 i = 0; i < count; ++i) {
    const u64 padding = random.one_in(100) ? 10 * random.below(300) : 0;
    text += random.text(2, "abc") + ',' + random.text(3, "123456789") + ',' +
            random.text(2 + padding, "xyz") + '\n';
  }
  return text;
}

TEST_P(Workers, TheirNumberDoesNotChangeTheResult) {
  const Layout by_word = Layout::lines().separator(',').by(LineKey::parse("1,1"));
  const std::vector layouts = {
      Layout::lines(),
      by_word.stable(),
      by_word.count(),
      by_word.stable().limit(40),
      Layout::lines().limit(700),
      Layout::lines().separator(',').by(LineKey::parse("2,2g")).unique(),
      Layout::csv().header_lines(0).separator(',').by(Column::parse("2")).reverse(),
      Layout::fixed(10).by(Key::bytes(0, 4))};
  for (u64 seed = 0; seed < cases(64); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Layout& layout = layouts[seed % layouts.size()];
    const std::string input = rows(random, random.pick<u64>({0, 3, 1000, 1000}));
    Options chosen = with_workers(2 + random.below(3));
    chosen.set_run_size(random.pick<u64>({300, 2000, 5000})).set_verify(random.one_in(2));
    if (random.one_in(4)) chosen.set_resume_dir(scratch.path("state"));
    if (random.one_in(2)) chosen.set_spill_compression(SpillCompression::kZstd);
    ASSERT_TRUE(same_bytes(sorted(input, layout, chosen), on_the_cpu(input, layout)));
  }
}

TEST_P(Workers, EachTakesItsShareWithinTheCap) {
  const std::string input = Random(1).bytes(100 * 400'000);
  const Layout layout = Layout::sort_benchmark();
  EXPECT_TRUE(same_bytes(sorted(input, layout, with_workers(3)), on_the_cpu(input, layout)));
  ASSERT_EQ(stats.worker_batches.size(), 3U);
  const auto [fewest, most] = std::ranges::minmax(stats.worker_batches);
  EXPECT_GE(fewest, 4U);
  EXPECT_LE(most - fewest, 2U);  // One in each phase.
  EXPECT_LE(stats.peak_gpu_bytes, 64 * kMiB);

  sorted("b\na\n", Layout::lines(), with_workers(3).set_gpu_memory(40 * kMiB));
  EXPECT_EQ(stats.worker_batches, (std::vector<u64>{1, 0}));
}

TEST_P(Workers, ASorterKeepsTheOrderOfEqualKeys) {
  Random random(2);
  std::vector<std::pair<std::string, std::string>> pairs(20'000);
  Sorter sorter(Layout::key_value(), with_workers(2).set_run_size(50'000));
  for (auto& [key, value] : pairs) {
    key = random.text(2, "abcd");
    value = random.bytes(random.below(30));
    sorter.push(std::as_bytes(std::span(key)), std::as_bytes(std::span(value)));
  }
  sorter.finish();
  std::ranges::stable_sort(pairs, {}, [](const auto& pair) { return pair.first; });
  std::vector<std::pair<std::string, std::string>> pulled;
  while (const std::optional<SortedBatch> batch = sorter.pull()) {
    for (const Record& record : *batch)
      pulled.emplace_back(text_of(record.key), text_of(record.value));
  }
  EXPECT_TRUE(pulled == pairs);
  EXPECT_GT(sorter.stats().worker_batches.at(1), 5U);
}

INSTANTIATE_TEST_SUITE_P(, Workers, ::testing::Values(BackendChoice::kGpu),
                         [](const auto& /*test*/) { return "gpu"; });

}  // namespace
}  // namespace gpusort::test
