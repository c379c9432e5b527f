// What comparing with GNU sort cannot show: our additions, our limits, and where we differ.
#include <algorithm>
#include <map>
#include <sstream>

#include "format/counts.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

Layout lines_by(std::string_view key) { return Layout::lines().by(LineKey::parse(key)); }

class KeyedLines : public BackendTest {
 protected:
  /// Expects `lines` to come back in this order when they go in reversed.
  void expect_order(std::string_view key, const std::vector<std::string>& lines) {
    const std::string input = join({lines.rbegin(), lines.rend()}, "\n");
    EXPECT_EQ(sorted(input, lines_by(key).stable(), options()), join(lines, "\n")) << key;
  }

  [[nodiscard]] Options smallest() const {
    return options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB);
  }
};

TEST_P(KeyedLines, TheFaultsOfGnuSortNineAreNotFollowed) {
  expect_order("1n", {"1\x80"
                      "000",
                      "2"});
  expect_order("1h", {"-1Q", "-1Y", "9Y", "1R", "1Q"});
  expect_order("1V", {"", ".", "..", ".0", ".A", ".a", ".a.b", ".a1", "0", "a"});
  expect_order("1g", {"x", "nan", "-inf", "-1e4000", "-1", "1e-4000", "0x10", "inf"});
  EXPECT_EQ(sorted("nan\n1\n-nan\nNAN(1)\n", lines_by("1g").unique(), options()), "nan\n1\n");
}

TEST_P(KeyedLines, AShuffleKeepsEqualKeysTogetherAndFollowsItsSeed) {
  std::string input;
  for (int i = 0; i < 3000; ++i)
    input += (i % 2 == 0 ? "k" : "K") + std::to_string(i % 499) + " x\n";
  const Layout layout = lines_by("1,1Rf");
  const std::string first = sorted(input, layout.random_seed(1), options().set_verify(true));
  EXPECT_EQ(sorted(input, layout.random_seed(1), options().set_run_size(2000)), first);
  EXPECT_NE(sorted(input, layout.random_seed(2), options()), first);
  EXPECT_NE(sorted(input, layout, options()), sorted(input, layout, options()));

  std::vector<int> groups;
  std::istringstream lines(first);
  for (std::string line; std::getline(lines, line);) {
    const int key = std::stoi(line.substr(1));
    if (groups.empty() || groups.back() != key) groups.push_back(key);
  }
  ASSERT_EQ(groups.size(), 499);
  int rises = 0;
  for (std::size_t i = 1; i < groups.size(); ++i) rises += groups[i] > groups[i - 1] ? 1 : 0;
  EXPECT_NEAR(rises, 249, 30);
}

TEST_P(KeyedLines, DuplicatesAreDroppedBeforeTheyAreSpilled) {
  Random random(1);
  std::map<std::string, u64> counts;
  std::string input;
  for (int i = 0; i < 400'000; ++i) {
    const std::string line = random.text(random.below(6), "ab") + '\n';
    ++counts[line];
    input += line;
  }
  std::string expected;
  for (const auto& [line, count] : counts) {
    const std::string digits = std::to_string(count);
    expected.append(7 - digits.size(), ' ').append(digits).append(" ").append(line);
  }
  const Options tiny_runs = options().set_run_size(100'000).set_verify(true);
  EXPECT_EQ(sorted(input, Layout::lines().count(), tiny_runs), expected);
  EXPECT_GT(stats.runs, 10);
  EXPECT_LT(stats.spill_bytes_written, input.size() / 20);
}

TEST_P(KeyedLines, ACountOfEightDigitsWidensItsColumn) {
  const std::string input = std::string().append(10'000'001, '\n') + " 1\n";
  EXPECT_EQ(sorted(input, Layout::lines().count(), options().set_run_size(10'000'000)),
            "10000001 \n      1  1\n");
}

TEST(Counts, ReadBackAtEveryWidth) {
  for (u64 count = 1; count < kUnlimited / 10; count = count * 10 + count % 7) {
    std::array<u8, kMaxCountBytes + 2> line{};
    const u32 size = CountStyle().write(count, line.data());
    line[size] = '7';
    line[size + 1] = ' ';
    EXPECT_EQ(size, std::max<u64>(std::to_string(count).size(), 7) + 1);
    EXPECT_EQ(CountStyle().read({line.data(), size + 2}), count);
    EXPECT_EQ(CountStyle().skip({line.data(), size + 2}).size, 2);
  }
}

TEST_P(KeyedLines, ALimitThatFitsInMemorySpillsNothing) {
  Random random(2);
  std::vector<std::string> lines(600'000);
  for (std::string& line : lines) line = random.text(1 + random.below(60), "abc");
  const std::string input = join(lines, "\n");
  std::ranges::sort(lines);
  lines.resize(5000);
  EXPECT_TRUE(same_bytes(sorted(input, Layout::lines().limit(5000), smallest().set_verify(true)),
                         join(lines, "\n")));
  EXPECT_EQ(stats.runs, 0);
  EXPECT_EQ(stats.records_in, 600'000);
  EXPECT_EQ(sorted("\4\2\3\1\2", Layout::fixed(1).limit(3), options().set_run_size(2)), "\1\2\2");
}

TEST_P(KeyedLines, KeysOfMegabytes) {
  const std::string digits(3 * kMiB, '7');
  const std::vector<std::string> lines = {"x " + digits + '1', "x " + digits + '2',
                                          "x 1" + digits + '0'};
  for (const char* key : {"2n", "2V", "2h"}) expect_order(key, lines);
  expect_order("2f", {"a " + digits + 'a', "b " + digits + 'B', "A " + digits + 'c'});
  expect_order("2g", {"x 0." + digits, "x 1", "x " + digits});
}

TEST_P(KeyedLines, LongKeysAreDuplicatesOnlyIfEveryByteTies) {
  std::vector<std::string> lines;
  for (const u64 size : {4095, 4096, 4097, 8192, 8193, 50'000}) {
    lines.emplace_back(size, 'a');
    for (const u64 place : {size - 1, size - 2, size / 2})
      lines.emplace_back(size, 'a')[place] = 'b';
  }
  const std::string input = join(lines, "\n") + join(lines, "\n");
  std::ranges::sort(lines);
  EXPECT_TRUE(same_bytes(sorted(input, Layout::lines().unique(), options()), join(lines, "\n")));
  EXPECT_TRUE(same_bytes(sorted(input, lines_by("1").unique(), options()), join(lines, "\n")));
}

TEST_P(KeyedLines, AHeadWithShortKeysLeavesRoomForLongOnes) {
  Random random(3);
  std::vector<std::string> lines(4000, "k," + std::string(2000, 'm'));
  while (lines.size() < 4030) lines.push_back(random.text(300'000, "az") + ",x");
  const std::string input = join(lines, "\n");
  std::ranges::sort(lines);
  EXPECT_TRUE(
      same_bytes(sorted(input, lines_by("1,1").separator(','), smallest()), join(lines, "\n")));
  EXPECT_LE(std::max(stats.peak_host_bytes, stats.peak_gpu_bytes), 16 * kMiB);
}

TEST_P(KeyedLines, KeysThatOutgrowTheBudgetAreNamed) {
  Layout layout = Layout::lines();
  for (int i = 0; i < 20; ++i) layout = layout.by(LineKey{});
  const std::string input = "a\n" + std::string(kMiB, 'x') + '\n';
  const Error error = error_of([&] { sorted(input, layout, smallest()); });
  EXPECT_EQ(error.code(), ErrorCode::kOutOfMemory);
  EXPECT_TRUE(std::string_view(error.what()).starts_with("the keys of record 2 take"))
      << error.what();
}

TEST(LineKey, ReadsWhatItWrites) {
  for (const char* text : {"1", "2,2n", "1.3b,4.5bVdfr", "3Ri", "2b,3g", "1h", "4,4M"}) {
    EXPECT_EQ(LineKey::parse(text).to_string(), text);
  }
  for (const char* text : {"", "0", "1.0", "1,", "1x", "1,2,3", "1nV", "1gM", "1in", "-1"}) {
    EXPECT_EQ(error_of([&] { LineKey::parse(text); }).code(), ErrorCode::kInvalidArgument) << text;
  }
}

GPUSORT_ON_BOTH_BACKENDS(KeyedLines);

}  // namespace
}  // namespace gpusort::test
