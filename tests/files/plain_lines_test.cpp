// Records and keys of any size, in byte order.
#include <algorithm>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

class PlainLines : public BackendTest {
 protected:
  void check(std::vector<std::string> lines, const Options& options, bool reverse = false,
             bool unique = false) {
    const std::string input = join(lines, "\n");
    std::ranges::sort(lines);
    if (unique) lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    if (reverse) std::ranges::reverse(lines);
    EXPECT_TRUE(same_bytes(sorted(input, Layout::lines().reverse(reverse).unique(unique), options),
                           join(lines, "\n")));
  }
};

TEST_P(PlainLines, MatchStdSort) {
  for (u64 seed = 0; seed < cases(120) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto alphabet =
        random.pick<std::string_view>({{"\0", 1}, {"\0\xFF", 2}, "ab", "abcdefghij"});
    const u64 longest = random.pick<u64>({2, 12, 40, 600});
    std::vector<std::string> lines(random.below(random.pick<u64>({30, 2000, 400'000 / longest})));
    for (u64 i = 0; i < lines.size(); ++i) {
      if (i > 0 && random.one_in(2))
        lines[i] = lines[random.below(i)].substr(0, random.below(2 * longest));
      lines[i] += random.text(random.below(longest), alphabet);
    }
    Options drawn = options().set_threads(random.pick({1U, 3U})).set_verify(random.one_in(2));
    if (random.one_in(2))
      drawn.set_run_size(1 + random.below(lines.size() + 1) + lines.size() * longest / 30);
    check(lines, drawn, random.one_in(3), random.one_in(3));
  }
}

// Each round splits off only a few keys, so the comparison sort has to take over.
TEST_P(PlainLines, StaircaseOfPrefixes) {
  Random random(1);
  std::vector<std::string> lines(40'000);
  for (std::string& line : lines) line = std::string(random.below(600), 'a') + random.text(2, "ab");
  check(lines, options().set_threads(3));
  check(lines, options(), true);
}

TEST_P(PlainLines, LongLinesThatDifferLate) {
  Random random(2);
  std::vector<std::string> lines(40);
  for (std::string& line : lines) {
    line = random.one_in(4) ? "x"
                            : std::string(2 * kMiB - 4, 'x') + random.text(random.below(4), "wxy");
  }
  check(lines, options(), false, true);
  check(lines, options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB));
}

TEST_P(PlainLines, AHeadThatMisleadsThePlanCostsNoRecord) {
  Random random(3);
  std::vector<std::string> lines(100, std::string(1000, 'm'));
  lines.resize(1'500'000);
  for (u64 i = 100; i < lines.size(); i += 2) lines[i] = random.text(1, "az");
  check(lines, options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB));
  EXPECT_GT(stats.runs, 1);
  EXPECT_LE(std::max(stats.peak_host_bytes, stats.peak_gpu_bytes), 16 * kMiB);
}

TEST_P(PlainLines, ALineOverAnEighthOfTheBudgetIsNamed) {
  for (const u64 mebibytes : {3, 20}) {
    const std::string input = "b\na\n" + std::string(mebibytes * kMiB - 1, 'x') + "\nc\n";
    const Error error =
        error_of([&] { sorted(input, Layout::lines(), options().set_memory(16 * kMiB)); });
    EXPECT_EQ(error.what(),
              "record 3 takes " + std::to_string(mebibytes * kMiB) +
                  " bytes, over an eighth of the 16 MiB memory budget; use set_memory(" +
                  std::to_string(8 * mebibytes) + "M) or more");
  }
}

GPUSORT_ON_BOTH_BACKENDS(PlainLines);

}  // namespace
}  // namespace gpusort::test
