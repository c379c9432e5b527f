// What a Sorter gives back. See sorter_manners_test.cpp for threads, cancelling and misuse.
#include <algorithm>
#include <array>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

using Pair = std::pair<std::string, std::string>;

std::vector<Pair> pull_pairs(Sorter& sorter) {
  std::vector<Pair> pairs;
  while (const std::optional<SortedBatch> batch = sorter.pull()) {
    const std::size_t before = pairs.size();
    for (const Record& record : *batch)
      pairs.emplace_back(text_of(record.key), text_of(record.value));
    EXPECT_EQ(pairs.size() - before, batch->records());
  }
  return pairs;
}

class SorterResult : public BackendTest {
 protected:
  void expect_sorted(std::vector<Pair> pairs, const Options& chosen, bool reverse = false,
                     bool unique = false, u64 limit = kUnlimited) {
    Sorter sorter(Layout::key_value().reverse(reverse).unique(unique).limit(limit), chosen);
    for (const auto& [key, value] : pairs) sorter.push(key, value);
    sorter.finish();
    std::ranges::stable_sort(pairs, [&](const Pair& a, const Pair& b) {
      return reverse ? b.first < a.first : a.first < b.first;
    });
    if (unique) pairs.erase(std::ranges::unique(pairs, {}, &Pair::first).begin(), pairs.end());
    pairs.resize(std::min<u64>(pairs.size(), limit));
    ASSERT_TRUE(pull_pairs(sorter) == pairs);
    stats = sorter.stats();
    EXPECT_EQ(stats.records_out, pairs.size());
  }
};

TEST_P(SorterResult, KeysAndValuesOfAnyLength) {
  Random random(1);
  for (u64 round = 0; round < cases(60); ++round) {
    std::vector<Pair> pairs(random.below(400));
    const u64 longest = random.pick<u64>({3, 30, 9000});
    for (Pair& pair : pairs) {
      pair = {
          random.text(random.below(random.one_in(9) ? longest : 4), std::string("\0a\n\xFF", 4)),
          random.bytes(random.below(longest))};
    }
    const Options chosen = options()
                               .set_run_size(random.pick<u64>({200, 6000, 100'000, kGiB}))
                               .set_verify(random.one_in(2));
    expect_sorted(pairs, chosen, random.one_in(3), random.one_in(3),
                  random.one_in(3) ? random.below(50) : kUnlimited);
  }
}

TEST_P(SorterResult, PairsAreShuffledThinnedAndNumbered) {
  std::vector<Pair> pairs(900);
  for (u64 i = 0; i < pairs.size(); ++i) pairs[i] = {std::to_string(i % 3), std::to_string(i)};
  const auto fill = [&](const Layout& layout, u64 run_size) {
    auto sorter = std::make_unique<Sorter>(layout, options().set_run_size(run_size));
    for (const auto& [key, value] : pairs) sorter->push(key, value);
    sorter->finish();
    return sorter;
  };
  const Layout layout = Layout::key_value();
  const std::vector<Pair> shuffled = pull_pairs(*fill(layout.shuffle().random_seed(1), kGiB));
  EXPECT_TRUE(shuffled != pairs && std::ranges::is_permutation(shuffled, pairs));
  for (const u64 run_size : {u64{300}, kGiB}) {
    EXPECT_EQ(pull_pairs(*fill(layout.shuffle().random_seed(1), run_size)), shuffled);
    const Layout last_two = layout.per_group(2).keep_last().limit(3);
    EXPECT_EQ(pull_pairs(*fill(last_two, run_size)),
              (std::vector{pairs[894], pairs[897], pairs[895]}));
    const std::array<u64, 3> numbers = {894, 897, 895};
    EXPECT_EQ(pull_all(*fill(last_two.argsort(), run_size)),
              text_of(std::as_bytes(std::span(numbers))));
  }
}

TEST_P(SorterResult, ManyPairsBeyondTheBudget) {
  Random random(2);
  std::vector<Pair> pairs(300'000);
  for (Pair& pair : pairs)
    pair = {random.text(random.below(12), "abc"), random.bytes(random.below(90))};
  pairs[1000].second = random.bytes(2 * kMiB - 32);  // An eighth of the budget, and many buffers.
  pairs[200'000].first = random.bytes(kMiB);
  const Options chosen = options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB);
  expect_sorted(pairs, chosen);
  EXPECT_GT(stats.spill_bytes_written, 0U);
  EXPECT_LE(stats.peak_host_bytes, 16 * kMiB);
  expect_sorted(pairs, chosen, true, false, 9000);
}

TEST_P(SorterResult, PullsIntoTheCallersMemoryTakeWholeRecords) {
  Random random(5);
  std::string input = "top\n" + random.text(1'500'000, "ab") + '\n';  // It takes many buffers.
  for (int i = 0; i < 200'000; ++i) input += random.text(random.below(60), "abc") + '\n';
  const Layout layout = Layout::lines().header_lines(1);
  const std::string expected = sorted(input, layout, options());
  for (const bool verifies : {false, true}) {
    Sorter sorter(layout,
                  options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB).set_verify(verifies));
    sorter.push(input);
    sorter.finish();
    std::vector<std::byte> target(verifies ? 2 * kMiB : input.size());
    EXPECT_EQ(error_of([&] { std::ignore = sorter.pull_into(std::span(target).first(3)); }).code(),
              ErrorCode::kInvalidArgument);
    std::string result(text_of(sorter.pull_into(target).bytes()));
    EXPECT_EQ(result, "top\n");
    EXPECT_EQ(error_of([&] { std::ignore = sorter.pull(); }).code(), ErrorCode::kWrongOrder);
    for (SortedBatch batch = sorter.pull_into(target); batch.records() > 0;
         batch = sorter.pull_into(target)) {
      for (const Record& record : batch) result += text_of(record.bytes);
    }
    EXPECT_TRUE(result == expected);
    EXPECT_EQ(sorter.stats().bytes_out, input.size());
  }
}

TEST_P(SorterResult, EveryLayoutComesOutAsFromAFile) {
  Random random(3);
  struct Case {
    Layout layout;
    std::string header;
    std::function<std::string()> draw;
  };
  const auto line = [&] {
    return random.text(random.below(9), "ab ") + ' ' + std::to_string(random.below(99)) + '\n';
  };
  const std::vector<Case> all = {
      {Layout::fixed(12).by(Key::i16(3).descending()).header_bytes(5),
       "head:", [&] { return random.bytes(12); }},
      {Layout::lines().header_lines(1), "top\n", line},
      {Layout::lines().by(LineKey::parse("2n")).count(), "", line},
      {Layout::lines().header_lines(1).shuffle().random_seed(4), "top\n", line},
      {Layout::fixed(3).by(Key::u8(0)).by(Key::f16(1)).group_keys(1).per_group(3).keep_last(), "",
       [&] { return random.bytes(3); }},
      {Layout::csv().by(Column{"b"}).unique(), "a;b\r\n",
       [&] { return "\"x\n\";" + std::to_string(random.below(9999)) + ",5\r\n"; }}};
  for (const auto& [layout, header, draw] : all) {
    for (const u64 total : {u64{0}, 2 * kKiB, 4 * kMiB}) {
      const Options chosen = options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB);
      Sorter sorter(layout, chosen);
      std::string input = header;
      for (u64 pushed = 0; pushed == 0 || input.size() < total;
           pushed = std::max<u64>(input.size(), 1)) {
        const u64 begin = pushed == 0 ? 0 : input.size();
        const u64 size = std::min(total, random.one_in(4) ? 3 * kMiB : random.below(5000));
        while (input.size() < begin + size) input += draw();
        sorter.push(std::string_view(input).substr(begin));
      }
      sorter.finish();
      EXPECT_TRUE(same_bytes(pull_all(sorter), sorted(input, layout, chosen)));
      EXPECT_EQ(sorter.stats().records_in, stats.records_in);
      EXPECT_EQ(sorter.stats().bytes_out, stats.bytes_out);
    }
  }
}

TEST_P(SorterResult, APushEndsItsLastLineAndBatchesListTheirRecords) {
  Sorter sorter(Layout::csv(), options());
  for (const char* rows : {"k\r\nc", "\"b\n\"", "a\r\n"}) sorter.push(rows);
  sorter.finish();
  std::vector<std::string> records;
  while (const std::optional<SortedBatch> batch = sorter.pull()) {
    if (batch->records() == 0) records.emplace_back(text_of(batch->bytes()));
    for (const Record& record : *batch) records.emplace_back(text_of(record.bytes));
  }
  EXPECT_EQ(join(records, "|"), "k\r\n|a\r\n|\"b\n\"\r\n|c\r\n|");
  EXPECT_FALSE(sorter.pull());
}

TEST_P(SorterResult, ALastRowGetsTheLineEndThatAFileWould) {
  const Layout layout = Layout::csv().by(Column{"1"});
  for (const char* text : {"k,v\r2,\"b\nb\"\r1,a\r", "k,\"x\ny\"\r\n2,b\r\n1,a",
                           "sep=;\nk;v\r\n2;b\r\n1;a", "\nk,v\r\n2,b\r\n1,a"}) {
    Sorter sorter(layout, options().on_progress(nullptr));
    sorter.push(text);
    sorter.finish();
    EXPECT_EQ(pull_all(sorter), sorted(text, layout, options()));
  }
}

TEST_P(SorterResult, ItSpillsOnlyWhenTheBudgetIsUsedUp) {
  const std::string records = Random(4).bytes(1'000'000);
  for (const u64 megabytes : {30, 100}) {
    Sorter sorter(Layout::sort_benchmark(), Options()
                                                .set_backend(GetParam())
                                                .set_memory(64 * kMiB)
                                                .set_gpu_memory(16 * kMiB)
                                                .add_temp_dir(scratch.folder())
                                                .set_spill_compression(SpillCompression::kNone));
    for (u64 i = 0; i < megabytes; ++i) sorter.push(records);
    sorter.finish();
    EXPECT_EQ(pull_all(sorter).size(), megabytes * records.size());
    EXPECT_EQ(sorter.stats().spill_bytes_written > 0, megabytes == 100);
  }
}

TEST_P(SorterResult, TooLongAPairNamesTheBudgetThatWouldHoldIt) {
  Sorter sorter(Layout::key_value(), options().set_memory(16 * kMiB));
  const Error error = error_of([&] {
    sorter.push("key", std::string(5 * kMiB, 'v'));
    sorter.finish();
  });
  EXPECT_NE(std::string(error.what()).find("set_memory(41M)"), std::string::npos) << error.what();
  EXPECT_EQ(error_of([&] { sorter.finish(); }).code(), ErrorCode::kOutOfMemory);
}

GPUSORT_ON_BOTH_BACKENDS(SorterResult);

}  // namespace

}  // namespace gpusort::test
