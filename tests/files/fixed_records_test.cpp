// Seeded property tests of whole sorts against the oracle.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/oracle.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

FixedOrder draw_order(Random& random) {
  FixedOrder order{.record_size = random.pick<u64>({1, 2, 3, 4, 7, 8, 12, 16, 33, 100, 257, 700}),
                   .reverse = random.one_in(4),
                   .unique = random.one_in(4)};
  for (u64 keys = random.below(4); keys > 0; --keys) {
    Key key = random.pick({Key::u8(0), Key::u16(0), Key::u32(0), Key::u64(0), Key::i8(0),
                           Key::i16(0), Key::i32(0), Key::i64(0), Key::f32(0), Key::f64(0)});
    if (random.one_in(3)) key = key.big_endian();
    if (key.size() > order.record_size || random.one_in(3)) {
      key = Key::bytes(0, 1 + random.below(order.record_size));
    }
    const u64 offset = random.below(order.record_size - key.size() + 1);
    key = Key::parse(std::to_string(offset) + key.to_string().substr(1));
    order.keys.push_back(random.one_in(3) ? key.descending() : key);
  }
  return order;
}

/// Records whose keys come from a pool, so that they repeat while the bytes around them differ.
std::string draw_records(Random& random, const FixedOrder& order, u64 count) {
  const u64 size = order.record_size;
  const u64 pool_size = random.pick<u64>({1, 3, 100, count / 20 + 1, count + 1});
  const std::string_view extremes("\x00\x00\x80\xFF\x7F\xF0\xF8\x01", 8);
  const u64 style = random.below(3);
  std::string pool =
      style == 0 ? random.bytes(pool_size * size) : random.text(pool_size * size, extremes);
  for (u64 i = 1; style == 2 && i < pool_size; ++i) {  // Each shares a prefix with an earlier one.
    std::memcpy(&pool[i * size], &pool[random.below(i) * size], random.below(size + 1));
  }

  const u64 distribution = random.below(5);
  std::string records = random.bytes(count * size);
  for (u64 i = 0; i < count; ++i) {
    const double skewed = std::pow(double(pool_size), double(random.below(1000)) / 1000) - 1;
    const u64 choice = distribution == 0   ? static_cast<u64>(skewed)
                       : distribution == 1 ? i * pool_size / count
                                           : random.below(pool_size);
    for (const Key& key : order.keys.empty() ? std::vector{Key::bytes(0, size)} : order.keys) {
      std::memcpy(&records[i * size + key.offset()], &pool[choice * size + key.offset()],
                  key.size());
    }
  }
  if (distribution == 2) return FixedOrder{size, order.keys, random.one_in(2)}.sorted(records);
  return records;
}

class FixedRecords : public BackendTest {
 protected:
  /// Draws all of a sort but its size, and compares it with the oracle.
  void check_one(Random& random, const FixedOrder& order, u64 count, Options options) {
    const std::string input = draw_records(random, order, count);
    options.set_threads(random.pick({1U, 2U, 5U})).set_verify(random.one_in(3));
    options.set_io(random.pick({IoChoice::kAuto, IoChoice::kThreads, uring_if_allowed()}));
    options.set_staging(random.pick({StagingChoice::kAuto, StagingChoice::kWriteCombined}));
    options.set_run_memory(random.pick<u64>({0, 2 * kMiB, kUnlimited}));
    options.set_spill_compression(
        random.pick({SpillCompression::kAuto, SpillCompression::kZstd, SpillCompression::kNone}));
    was_verified = options.verify();
    SCOPED_TRACE(order.describe() + ", " + std::to_string(count) + " records, run size " +
                 std::to_string(options.run_size().value_or(0)));
    const std::string expected = order.sorted(input);
    ASSERT_TRUE(same_bytes(sorted(input, order.layout(), options), expected));
    EXPECT_EQ(stats.records_in, count);
    EXPECT_EQ(stats.records_out * order.record_size, expected.size());
    EXPECT_LE(stats.peak_host_bytes, options.memory().value_or(kUnlimited));
    EXPECT_LE(stats.peak_gpu_bytes, options.gpu_memory().value_or(kUnlimited));
    EXPECT_FALSE(check_file(scratch.path("out"), order.layout()));
  }

  [[nodiscard]] Options smallest_budget() const {
    return options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB);
  }

  bool was_verified = false;
};

TEST_P(FixedRecords, OneBatch) {
  for (u64 seed = 0; seed < cases(150) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const FixedOrder order = draw_order(random);
    const u64 count =
        random.below(random.pick<u64>({3, 40, 3000, 3'000'000 / (order.record_size + 20)}));
    check_one(random, order, count, options());
    EXPECT_EQ(stats.runs, 0);
  }
}

TEST_P(FixedRecords, TinyRuns) {
  for (u64 seed = 0; seed < cases(150) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(1'000'000 + seed);
    const FixedOrder order = draw_order(random);
    const u64 per_run = random.pick<u64>({1, 2, 10, 300, 2000});
    const u64 run_size =
        per_run == 1 ? 1 : per_run * order.record_size + random.below(order.record_size);
    const u64 count = per_run + 1 + random.below(per_run * 20);
    check_one(random, order, count, options().set_run_size(run_size));
    EXPECT_EQ(stats.runs, ceil_div(count, per_run));
  }
}

TEST_P(FixedRecords, SmallestBudget) {
  for (u64 seed = 0; seed < cases(16) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(2'000'000 + seed);
    const FixedOrder order = draw_order(random);
    check_one(random, order, (20 + random.below(20)) * kMiB / (order.record_size + 40),
              smallest_budget());
    EXPECT_EQ(stats.merge_passes > 0, stats.runs > 0);
    EXPECT_LE(stats.merge_passes, was_verified ? 2 : 1);  // A verifier takes part of the budget.
  }
}

TEST_P(FixedRecords, RecordsOfAnEighthOfTheBudget) {
  Random random(3);
  for (const std::vector<Key>& keys :
       {std::vector<Key>{}, {Key::bytes(1, 2 * kMiB - 9), Key::u8(0)}, {Key::u16(2 * kMiB - 2)}}) {
    // The GPU's pages take half of its smallest budget, and leave no room for long encoded keys.
    const u64 gpu_memory = keys.size() == 2 ? 24 * kMiB : 16 * kMiB;
    check_one(random, {2 * kMiB, keys}, 9, smallest_budget().set_gpu_memory(gpu_memory));
    EXPECT_GE(stats.runs, 3);
  }
  check_one(random, {2 * kMiB, {}}, 5, smallest_budget().set_run_size(2 * kMiB));
  EXPECT_GT(stats.merge_passes, 1);
  const Error error = error_of([&] { sorted("", Layout::fixed(2 * kMiB + 1), smallest_budget()); });
  EXPECT_EQ(error.code(), ErrorCode::kOutOfMemory);
  EXPECT_NE(std::string(error.what()).find("set_memory(17M)"), std::string::npos) << error.what();
}

TEST_P(FixedRecords, MoreRunsThanTilesMergeAreSortedAgain) {
  Random random(4);
  check_one(random, {16, {Key::u32(3)}}, 4'500'000, options().set_run_size(kMiB));
  EXPECT_GT(stats.runs, 64);
}

TEST_P(FixedRecords, FloatsOrderAsNumPyDoes) {
  using Limits = std::numeric_limits<double>;
  const auto bytes_of = [](const std::vector<double>& values) {
    return std::string(reinterpret_cast<const char*>(values.data()),
                       values.size() * sizeof(double));
  };
  const double nan = Limits::quiet_NaN();
  const double inf = Limits::infinity();
  const double tiny = Limits::denorm_min();
  const std::string input = bytes_of({nan, 0.0, inf, -nan, -0.0, -tiny, 1.5, -inf, tiny});
  EXPECT_EQ(sorted(input, Layout::array(Key::f64(0)), options()),
            bytes_of({-inf, -tiny, 0.0, -0.0, tiny, 1.5, inf, nan, -nan}));
  EXPECT_EQ(sorted(input, Layout::array(Key::f64(0)).reverse().unique(), options()),
            bytes_of({nan, inf, 1.5, tiny, 0.0, -tiny, -inf}));
}

GPUSORT_ON_BOTH_BACKENDS(FixedRecords);

}  // namespace
}  // namespace gpusort::test
