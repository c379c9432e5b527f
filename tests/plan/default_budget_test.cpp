#include "plan/default_budget.hpp"

#include "job/budget.hpp"
#include "plan/memory_claim.hpp"
#include "support/played_slurm_job.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

TEST(DefaultBudget, TheSharesOfAllSlotsStayWithinTheWhole) {
  constexpr u64 kWhole = 1024 * kGiB;
  EXPECT_EQ(host_share(kWhole, 0), kWhole / 2);
  EXPECT_EQ(gpu_share(1000 * kMiB, 0), 900 * kMiB);
  u64 host = 0;
  u64 gpu = 0;
  for (u64 slot = 0; slot < 200; ++slot) {
    host += host_share(kWhole, slot);
    gpu += gpu_share(kWhole, slot);
  }
  EXPECT_LT(host, kWhole);
  EXPECT_LT(gpu, kWhole / 100 * 96);
  EXPECT_EQ(host_share(kGiB, 100), kMinBudget);
  EXPECT_EQ(gpu_share(kGiB, 100), kMinBudget);
}

TEST(DefaultBudget, AnIntegratedGpuAndTheHostShareOneDefault) {
  using Split = std::pair<u64, u64>;  // The MiB of the host and of the GPU.
  const auto split = [](u64 pool, u64 gpu, bool is_explicit, u64 read_ahead = 0, u64 held = 0) {
    Budget budget{.host_bytes = pool * kMiB, .held_bytes = held * kMiB};
    const u64 cap = cede_to_integrated_gpu(budget, gpu * kMiB, is_explicit, read_ahead * kMiB);
    return Split(budget.host_bytes / kMiB, cap / kMiB);
  };
  EXPECT_EQ(split(1000, 1800, false), Split(500, 500));
  EXPECT_EQ(split(1000, 100, false), Split(900, 100));
  EXPECT_EQ(split(1000, 1800, false, /*read_ahead=*/500), Split(750, 250));
  EXPECT_EQ(split(16, 1800, false), Split(16, 16));
  EXPECT_EQ(split(1000, 700, true), Split(300, 700));
  EXPECT_EQ(split(1000, 1500, true), Split(16, 1500));
  EXPECT_EQ(split(1000, 1500, true, 0, /*held=*/30), Split(240, 1500));
  EXPECT_EQ(integrated_gpu_share(1000 * kMiB, 300 * kMiB), 700 * kMiB);
  EXPECT_EQ(integrated_gpu_share(1000 * kMiB, 2000 * kMiB), kMinBudget);
}

TEST(DefaultBudget, AGpuWithoutVirtualMemoryTakesWhatTheInputCouldNeed) {
  EXPECT_EQ(plain_gpu_bytes({}), kGiB);
  EXPECT_EQ(plain_gpu_bytes({.input_bytes = 10, .size_is_certain = true}), 256 * kMiB);
  EXPECT_EQ(plain_gpu_bytes({.input_bytes = kGiB}), 8 * kGiB);
  EXPECT_GT(plain_gpu_bytes({.input_bytes = u64{1} << 62}), 1024 * kGiB);
}

TEST(DefaultBudget, SortsOnOneGpuTakeASlotEach) {
  const std::string gpu = std::to_string(draw_token());
  MemoryClaim first;
  MemoryClaim second;
  EXPECT_EQ(first.gpu_bytes(gpu, 6000 * kMiB), 5400 * kMiB);
  EXPECT_EQ(first.gpu_bytes(gpu, 6000 * kMiB), 5400 * kMiB);
  EXPECT_EQ(second.gpu_bytes(gpu, 6000 * kMiB), 100 * kMiB);
  EXPECT_EQ(second.gpu_bytes(gpu + "-other", 6000 * kMiB), 5400 * kMiB);
}

class SortsTogether : public ::testing::Test {
 protected:
  /// The default of a sort that starts now, in MiB.
  static u64 next_default() { return host_budget({}).host_bytes / kMiB; }

  PlayedSlurmJob job{240};
};

TEST_F(SortsTogether, EachTakesTheLowestFreeSlot) {
  std::vector<Budget> sorts;
  for (const u64 mebibytes : {120, 40, 20, 16, 16}) {
    sorts.push_back(host_budget({}));
    EXPECT_EQ(sorts.back().host_bytes, mebibytes * kMiB);
  }
  sorts.erase(sorts.begin() + 1);
  EXPECT_EQ(next_default(), 40);
  const PlayedSlurmJob other_job(240);
  EXPECT_EQ(next_default(), 120);
}

TEST_F(SortsTogether, OneSortHoldsOneSlotAndAnExplicitCapNone) {
  const Budget capped = host_budget(Options().set_memory(200 * kMiB));
  EXPECT_EQ(capped.host_bytes, 200 * kMiB);
  const Budget first = host_budget({});
  EXPECT_EQ(first.host_bytes, 120 * kMiB);
  EXPECT_EQ(first.claim->host_bytes(/*file_bytes=*/100 * kMiB), 70 * kMiB);
  EXPECT_EQ(next_default(), 40);
}

TEST_F(SortsTogether, ASorterThatEndsOrIsCancelledGivesItsSlotBack) {
  const Options on_cpu = Options().set_backend(BackendChoice::kCpu);
  Sorter ending(Layout::lines(), on_cpu);
  Sorter cancelled(Layout::lines(), on_cpu);
  EXPECT_EQ(next_default(), 20);
  cancelled.cancel();
  EXPECT_EQ(next_default(), 40);
  ending.push("b\na\n");
  ending.finish();
  EXPECT_EQ(pull_all(ending), "a\nb\n");
  EXPECT_EQ(next_default(), 120);
}

}  // namespace
}  // namespace gpusort::test
