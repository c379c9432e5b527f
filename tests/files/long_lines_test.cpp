// Lines that are very long, or that share long prefixes.
#include <algorithm>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

class LongLines : public BackendTest {
 protected:
  /// Sorts `lines` as they are and reversed, with and without -u.
  void check(std::vector<std::string> lines, const Options& settings,
             u64 most_passes = kUnlimited) {
    const std::string input = join(lines, "\n");
    std::ranges::sort(lines);
    for (const bool is_unique : {false, true}) {
      if (is_unique) lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
      const Layout layout = Layout::lines().unique(is_unique);
      const std::vector reversed(lines.rbegin(), lines.rend());
      EXPECT_TRUE(same_bytes(sorted(input, layout, settings), join(lines, "\n")));
      EXPECT_LE(stats.merge_passes, most_passes);
      EXPECT_TRUE(same_bytes(sorted(input, layout.reverse(), settings), join(reversed, "\n")));
    }
  }

  [[nodiscard]] Options smallest() const {
    return options().set_memory(16 * kMiB).set_gpu_memory(24 * kMiB);
  }
};

TEST_P(LongLines, AFewInEachRunLeaveTheMergeOnePass) {
  Random random(1);
  std::vector<std::string> lines;
  for (int i = 0; i < 12; ++i) {
    lines.push_back(random.text(1'000'000, "abcdefgh"));
    for (int j = 0; j < 3000; ++j) lines.push_back(random.text(1000, "abcdefgh"));
  }
  check(lines, smallest(), 1);
  EXPECT_GE(stats.runs, 6U);
}

TEST_P(LongLines, EqualOnesInAllRunsMeetInOneWindow) {
  Random random(2);
  const std::vector<std::string> kinds = {random.text(900'000, "ab"), random.text(900'000, "ab")};
  std::vector<std::string> lines(40);
  for (std::string& line : lines) line = kinds[random.below(2)];
  check(lines, smallest());
}

TEST_P(LongLines, ThoseThatDifferLateOrAtManyDepthsSortRight) {
  for (u64 seed = 0; seed < cases(24); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::string_view alphabet = seed % 2 == 0 ? std::string_view("\0\1", 2) : "a\xFF";
    const std::string stem = random.text(random.pick<u64>({100, 700, 40'000}), alphabet);
    std::vector<std::string> lines(1'000'000 / stem.size());
    for (std::string& line : lines) {
      line = stem.substr(0, seed % 3 == 0 ? stem.size() : random.below(stem.size()) + 1);
      if (seed % 3 != 1) line[random.below(line.size())] = random.text(1, alphabet)[0];
    }
    check(lines, random.one_in(2) ? options() : options().set_run_size(200'000));
  }
}

GPUSORT_ON_BOTH_BACKENDS(LongLines);

}  // namespace
}  // namespace gpusort::test
