// The three steps through the library: many small cases, and how even the slices are.
#include <functional>

#include "io/file.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

class Steps : public BackendTest {
 protected:
  /// Returns the statistics of each merge task, and keeps those of the whole in `stats`.
  std::vector<Stats> run_all(const ClusterSort& sort, u64 parts, u64 slices,
                             const std::function<Options()>& next_options) {
    for (u64 i = parts; i-- > 0;) sort.form_runs({i, parts}, next_options());
    std::vector<Stats> merges;
    for (u64 i = slices; i-- > 0;) merges.push_back(sort.merge_slice({i, slices}, next_options()));
    stats = sort.finish(next_options());
    return merges;
  }
};

TEST_P(Steps, GiveTheResultOfOneMachineWhateverEachTaskHas) {
  const Layout by_word = Layout::lines().by(LineKey::parse("1,1"));
  const std::vector layouts = {Layout::lines(),
                               Layout::lines().reverse().header_lines(2),
                               by_word.stable(),
                               by_word.unique(),
                               by_word.count(),
                               Layout::fixed(1),
                               Layout::lines().reverse().count(),
                               Layout::lines().by(LineKey::parse("1,1R")).random_seed(7)};
  u64 in_several_passes = 0;
  for (u64 seed = 0; seed < cases(160); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Scratch own(is_in_memory("/dev/shm") ? "/dev/shm" : scratch.folder());
    const Layout& layout = layouts[seed % layouts.size()];
    const bool is_fixed = seed % layouts.size() == 5;
    const std::string prefix(is_fixed ? 0 : random.pick<u64>({0, 0, 0, 300}), 'p');
    const u64 letters = random.below(5);  // At 0, all keys are equal.
    std::vector<std::string> inputs(1 + random.below(3));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      std::vector<std::string> lines(random.pick<u64>({0, 1, 5, 150}));
      for (std::string& line : lines)
        line = prefix + random.text(random.below(letters + 1), "abc") + ' ' + random.text(2, "xy");
      std::string text = join(lines, "\n");
      if (!text.empty() && random.one_in(3)) text.pop_back();
      inputs[i] = own.write("in" + std::to_string(i), text);
    }
    sort_files(inputs, own.path("expected"), layout, options());

    const bool verifies = random.one_in(2);
    const u64 unit = 1 + prefix.size() / 8;
    run_all(ClusterSort(inputs, own.path("out"), layout, own.path("work")),
            random.pick<u64>({1, 2, 3, 9}), random.pick<u64>({1, 2, 5, 12}), [&] {
              return options().set_verify(verifies).set_run_size(
                  random.pick<u64>({64 * unit, 400 * unit, kGiB}));
            });
    ASSERT_TRUE(same_bytes(own.read("out"), own.read("expected")));
    in_several_passes += stats.merge_passes > 1 ? 1 : 0;
  }
  EXPECT_GE(in_several_passes, cases(160) / 16);
}

TEST_P(Steps, SlicesOfTwentyBlocksARunAreEvenAndReadLittleTwice) {
  constexpr u64 kParts = 4;
  constexpr u64 kSlices = 16;
  constexpr u64 kRunBytes = kSlices * 20 * 4 * kKiB;
  constexpr u64 kRecordBytes = 16;
  const std::vector<std::function<u64(Random&, u64)>> keys = {
      [](Random& random, u64) { return random.bits(); },
      [](Random& random, u64) { return 1'000'000 / (1 + random.below(1'000'000)); },  // Zipf's law.
      [](Random&, u64) { return 7; }, [](Random&, u64 number) { return number; }};
  for (const auto& key_of : keys) {
    SCOPED_TRACE(&key_of - keys.data());
    Random random(1);
    std::vector<u64> words(kParts * 2 * kRunBytes / sizeof(u64));
    for (u64 i = 0; i < words.size(); ++i) words[i] = i % 2 == 0 ? key_of(random, i) : i;
    const std::string input(reinterpret_cast<const char*>(words.data()),
                            words.size() * sizeof(u64));
    const Layout layout = Layout::fixed(kRecordBytes).by(Key::u64(0));
    const Options chosen =
        options().set_run_size(kRunBytes).set_spill_compression(SpillCompression::kNone);
    const std::string expected = sorted(input, layout, chosen);

    const ClusterSort sort({scratch.path("in")}, scratch.path("out"), layout, scratch.path("work"));
    ASSERT_EQ(sort.forecast(kParts, chosen).block_bytes, 4 * kKiB);
    const std::vector<Stats> merges =
        run_all(sort, kParts, kSlices, [&] { return Options(chosen); });
    EXPECT_TRUE(same_bytes(scratch.read("out"), expected));
    ASSERT_EQ(stats.runs, 2 * kParts);
    for (const Stats& merge : merges) EXPECT_LE(merge.bytes_out * 10, input.size() / kSlices * 11);
    EXPECT_GE(stats.spill_bytes_read, input.size());
    EXPECT_LE(stats.spill_bytes_read * 10, input.size() * 11);
  }
}

GPUSORT_ON_BOTH_BACKENDS(Steps);

}  // namespace
}  // namespace gpusort::test
