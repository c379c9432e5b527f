// A Sorter among threads, cancelled, and misused. CI also runs these under ThreadSanitizer.
#include <algorithm>
#include <filesystem>
#include <future>
#include <latch>
#include <numeric>
#include <thread>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

template <class Action>
ErrorCode code_of(const Action& action) {
  return error_of(action).code();
}

std::ptrdiff_t entries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

class SorterManners : public BackendTest {
 protected:
  [[nodiscard]] Options small() const {
    return options().set_memory(16 * kMiB).set_gpu_memory(16 * kMiB).set_threads(4).set_io(
        IoChoice::kThreads);
  }

  /// Pushes the numbers below `total` from many threads, and returns whether they come back in
  /// order.
  static bool sorts_numbers(Sorter& sorter, u64 total) {
    constexpr u64 kPushers = 8;
    std::vector<std::future<void>> pushers(kPushers);
    for (u64 pusher = 0; pusher < kPushers; ++pusher) {
      pushers[pusher] = std::async(std::launch::async, [&, pusher] {
        Random random(pusher);
        std::vector<u64> numbers;
        for (u64 number = pusher; number < total; number += kPushers) {
          numbers.push_back(total - 1 - number);
          if (random.one_in(300))
            sorter.push(std::as_bytes(std::span<const u64>(std::exchange(numbers, {}))));
        }
        sorter.push(std::as_bytes(std::span(numbers)));
      });
    }
    for (std::future<void>& pusher : pushers) pusher.get();
    sorter.finish();
    std::vector<u64> expected(total);
    std::iota(expected.begin(), expected.end(), 0);
    return pull_all(sorter) == text_of(std::as_bytes(std::span(expected)));
  }

  const Layout numbers = Layout::array(Key::u64(0));
};

TEST_P(SorterManners, SeveralSortersEachWithManyPushers) {
  std::vector<std::future<bool>> results(3);
  for (std::future<bool>& result : results) {
    result = std::async(std::launch::async, [&] {
      Sorter sorter(numbers, small());
      return sorts_numbers(sorter, 500'000) && sorter.stats().runs > 1 &&
             sorter.stats().peak_host_bytes <= 16 * kMiB;
    });
  }
  for (std::future<bool>& result : results) EXPECT_TRUE(result.get());
}

TEST_P(SorterManners, CancellingAtAnyMomentFreesAll) {
  const auto start = std::chrono::steady_clock::now();
  {
    Sorter sorter(numbers, small());
    ASSERT_TRUE(sorts_numbers(sorter, 300'000));
  }
  const auto whole = std::chrono::steady_clock::now() - start;
  const std::ptrdiff_t descriptors = entries("/proc/self/fd");
  Random random(1);
  for (u64 round = 0; round < cases(40); ++round) {
    Sorter sorter(numbers, small());
    std::future<bool> work =
        std::async(std::launch::async, [&] { return sorts_numbers(sorter, 300'000); });
    std::this_thread::sleep_for(whole * static_cast<int>(random.below(100)) / 100);
    sorter.cancel();
    EXPECT_EQ(entries("/proc/self/fd"), descriptors);
    try {
      EXPECT_TRUE(work.get());
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::kCancelled) << error.what();
    }
    EXPECT_EQ(code_of([&] { std::ignore = sorter.pull(); }), ErrorCode::kCancelled);
  }
}

TEST_P(SorterManners, DestroyingAtEveryStepLeavesNothing) {
  const std::string records = Random(2).bytes(kMiB);
  std::optional<std::ptrdiff_t> descriptors;
  for (int steps = 14; steps >= 0; --steps) {
    {
      Sorter sorter(numbers, small());
      for (int step = 0; step < steps; ++step) {
        step < 6 ? sorter.push(records) : step == 6 ? sorter.finish() : void(sorter.pull());
      }
    }
    EXPECT_EQ(entries("/proc/self/fd"), descriptors.value_or(entries("/proc/self/fd")));
    descriptors = entries("/proc/self/fd");
  }
  EXPECT_TRUE(scratch.names().empty());
}

TEST_P(SorterManners, ABorrowedBatchOutlivesCancelling) {
  Sorter sorter(Layout::lines(), options());
  sorter.push("b\na\n");
  sorter.finish();
  const std::optional<SortedBatch> batch = sorter.pull();
  sorter.cancel();
  EXPECT_EQ(batch ? text_of(batch->bytes()) : "", "a\nb\n");
}

TEST_P(SorterManners, ProgressComesOnTheCallersThreadAndMayCancel) {
  std::unique_ptr<Sorter> sorter;
  std::vector<Progress> seen;
  const std::thread::id caller = std::this_thread::get_id();
  sorter = std::make_unique<Sorter>(numbers, small().on_progress([&](const Progress& now) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(code_of([&] { sorter->finish(); }), ErrorCode::kWrongOrder);
    seen.push_back(now);
    if (now.phase == Progress::Phase::kWriting) sorter->cancel();
  }));
  sorter->push(Random(3).bytes(4 * kMiB));
  sorter->finish();
  EXPECT_EQ(seen.back().bytes, 4 * kMiB);
  EXPECT_EQ(code_of([&] { std::ignore = pull_all(*sorter); }), ErrorCode::kCancelled);
  EXPECT_EQ(seen.back().total_bytes, 4 * kMiB);
}

TEST_P(SorterManners, CallbacksMayCancelEachOthersSorters) {
  std::vector<Sorter> sorters;
  std::latch both_in_callbacks(2);
  const Options chosen = small().on_progress([&](const Progress&) {
    both_in_callbacks.arrive_and_wait();
    for (Sorter& sorter : sorters) sorter.cancel();
  });
  for (int i = 0; i < 2; ++i) sorters.emplace_back(numbers, chosen);
  const std::string records(4 * kMiB, 'x');
  const auto push = [&](Sorter& sorter) { return code_of([&] { sorter.push(records); }); };
  std::future<ErrorCode> other = std::async(std::launch::async, push, std::ref(sorters[1]));
  EXPECT_EQ(push(sorters[0]), ErrorCode::kCancelled);
  EXPECT_EQ(other.get(), ErrorCode::kCancelled);
}

TEST_P(SorterManners, MisuseThrowsAndChangesNothing) {
  EXPECT_EQ(code_of([] { Sorter{Layout::automatic()}; }), ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([] { Sorter{Layout::fixed(4).by(Key::u64(0))}; }), ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([] { Sorter{Layout::key_value()}.push("not a pair!"); }),
            ErrorCode::kInvalidArgument);

  Sorter sorter(Layout::fixed(2), options());
  sorter.push("b2a1");
  EXPECT_EQ(code_of([&] { sorter.push("odd"); }), ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([&] { sorter.push("k", "v"); }), ErrorCode::kInvalidArgument);
  EXPECT_EQ(code_of([&] { std::ignore = sorter.pull(); }), ErrorCode::kWrongOrder);
  EXPECT_EQ(code_of([&] { std::ignore = sorter.stats(); }), ErrorCode::kWrongOrder);
  sorter.finish();
  EXPECT_EQ(code_of([&] { sorter.push("c3"); }), ErrorCode::kWrongOrder);
  EXPECT_EQ(code_of([&] { sorter.finish(); }), ErrorCode::kWrongOrder);
  EXPECT_EQ(pull_all(sorter), "a1b2");
}

GPUSORT_ON_BOTH_BACKENDS(SorterManners);

}  // namespace

}  // namespace gpusort::test
