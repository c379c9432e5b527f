#include "plan/backend_choice.hpp"
#include "plan/merge_plan.hpp"
#include "plan/tuning.hpp"
#include "run/run.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

constexpr u64 kTerabyte = 1'000'000'000'000;

Workload records_of(u64 size, u64 key_bytes, u64 input_bytes) {
  return {input_bytes, true, {size, 1, key_bytes}};
}

TEST(Plan, AHugeInputGetsLargeBatchesRatherThanATierOnTheGpu) {
  Budget budget{.host_bytes = 64 * kGiB, .threads = 16};
  budget.gpu_bytes = 70 * kGiB;
  const Plan plan = make_plan(budget, records_of(100, 0, 100 * kTerabyte));
  EXPECT_GT(plan.batch_bytes, 16 * kGiB);
  EXPECT_EQ(plan.gpu_tier_bytes, 0U);
}

TEST(Plan, StaysWithinItsBudgetsFromBytesToPetabytes) {
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    const auto draw_budget = [&] { return kMinBudget + random.below(u64{1} << random.below(40)); };
    Budget budget{.host_bytes = draw_budget()};
    budget.threads = usable_threads(budget.host_bytes, random.pick({1U, 16U, 256U}));
    budget.held_bytes = random.below(budget.host_bytes / 8);
    if (random.one_in(2)) budget.gpu_bytes = draw_budget();
    const u64 size = random.pick<u64>({1, 8, 100, 4096, 2 * kMiB});
    if (size > kMiB) {  // Such a record, with a key as long, leaves no room to spare.
      budget.held_bytes = 0;
      if (budget.gpu_bytes) *budget.gpu_bytes += 8 * kMiB;
    }
    Workload workload = records_of(size, random.pick<u64>({0, size}),
                                   round_up(1 + random.below(u64{1} << random.below(52)), size));
    if (size < kMiB && random.one_in(2)) {
      workload.footprint = {.records_vary = true, .keys_vary = true};
    }
    SCOPED_TRACE(round);

    const Plan plan = make_plan(budget, workload);
    ASSERT_LE(plan.host_bytes(), budget.host_bytes);
    ASSERT_LE(plan.gpu_bytes(), budget.gpu_bytes.value_or(0));
    const Volume batch = workload.sample.scaled_to(plan.batch_bytes);
    ASSERT_GE(batch.records, 1);
    ASSERT_LE(batch.records, kMaxBatchRecords);
    ASSERT_LE(plan.footprint.workspace(batch), plan.areas.workspace_bytes);
    const MergeForecast merge =
        forecast_merge(plan, workload.sample, workload.input_bytes.value_or(0));
    ASSERT_LE(merge.window_bytes, plan.backend_bytes);
  }
}

TEST(Plan, AnInputThatFitsTheGpuIsOneBatchAndTakesNoMoreThanItNeeds) {
  const Plan plan =
      make_plan({.host_bytes = kGiB, .gpu_bytes = 70 * kGiB}, records_of(100, 0, kTerabyte / 100));
  EXPECT_TRUE(plan.expects_one_batch());
  EXPECT_LT(plan.gpu_bytes(), 13 * kGiB);
}

TEST(Plan, GigabytesOfShortRowsRepayStartingAGpuOnManyCores) {
  Workload bed{4'000'000'000, true, {43, 1, 10}, {true, true}};
  EXPECT_TRUE(gpu_pays_off(bed, {.threads = 64}));
  bed.input_bytes = 10'000'000;
  EXPECT_FALSE(gpu_pays_off(bed, {.threads = 1}));
}

TEST(Plan, AGpuWhoseCapWouldAddPassesGivesWayToTheCpu) {
  const Workload workload = records_of(100, 0, 30'000'000'000);
  EXPECT_TRUE(
      gpu_pays_off(workload, {.host_bytes = 4 * kGiB, .gpu_bytes = 256 * kMiB, .threads = 16}));
  EXPECT_FALSE(
      gpu_pays_off(workload, {.host_bytes = 4 * kGiB, .gpu_bytes = 16 * kMiB, .threads = 16}));
}

TEST(Plan, AnInputJustOverOneBatchKeepsMostOfItsRunsOnTheGpu) {
  const Plan plan = make_plan({.host_bytes = 4 * kGiB, .gpu_bytes = 32 * kGiB},
                              records_of(100, 0, 30'000'000'000));
  EXPECT_FALSE(plan.expects_one_batch());
  EXPECT_GT(plan.gpu_tier_bytes, 27'000'000'000);
  EXPECT_FALSE(plan.expects_disk);
  EXPECT_EQ(plan.areas.workspaces, plan.areas.loads);
}

TEST(Plan, AnInputOfAGuessedSizeThatFitsTheGpuNeedsNoMerge) {
  const Workload table{7'000'000'000, false, {115, 1, 0}, {.records_vary = true}};
  const Plan plan = make_plan({.host_bytes = 4 * kGiB, .gpu_bytes = 70 * kGiB}, table);
  EXPECT_GT(plan.batch_bytes, 10'000'000'000);
}

TEST(Plan, SmallerBatchesKeepMoreOfTheRunsOffADisk) {
  const Budget budget{.host_bytes = 1500 * kMiB, .gpu_bytes = 1500 * kMiB};
  Workload workload = records_of(100, 0, 8'000'000'000);
  const u64 usual = make_plan(budget, workload).gpu_tier_bytes;
  workload.is_slow_to_read = true;
  EXPECT_GT(make_plan(budget, workload).gpu_tier_bytes, usual + 500 * kMiB);
}

TEST(Plan, AHundredTerabytesMergeInOnePassOnALargeGpu) {
  const Workload workload = records_of(100, 0, 100 * kTerabyte);
  const Plan plan = make_plan({.host_bytes = 64 * kGiB, .gpu_bytes = 70 * kGiB}, workload);
  EXPECT_EQ(forecast_merge(plan, workload.sample, 100 * kTerabyte).passes, 1);
}

TEST(Plan, TheIndexAndTheBuffersOfTerabytesStayWithinTheBudget) {
  for (const u64 terabytes : {1, 10, 100}) {
    for (const Budget& budget :
         {Budget{.host_bytes = 8 * kGiB, .gpu_bytes = 16 * kGiB, .threads = 16},
          Budget{.host_bytes = 64 * kGiB, .gpu_bytes = 70 * kGiB, .threads = 16},
          Budget{.host_bytes = 64 * kGiB, .threads = 64}}) {
      const Workload workload = records_of(100, 0, terabytes * kTerabyte);
      const Plan plan = make_plan(budget, workload);
      const MergeForecast merge = forecast_merge(plan, workload.sample, terabytes * kTerabyte);
      EXPECT_LE(plan.host_bytes(), budget.host_bytes);
      EXPECT_LE(plan.gpu_bytes(), budget.gpu_bytes.value_or(0));
      EXPECT_LE(2 * merge.window_bytes, plan.backend_bytes);
      // What stays in memory of the index: a cursor for each run, and the blocks of two windows.
      const u64 listed_blocks =
          2 * (plan_merge(plan, {2, workload.sample, workload.sample, workload.sample}).max_blocks +
               merge.runs);
      EXPECT_LE(merge.runs * (sizeof(gpusort::Run) + tuning::kCursorBytes) +
                    listed_blocks * tuning::kListedBlockBytes,
                plan.index_bytes);
      EXPECT_EQ(merge.passes, 1);
    }
  }
}

TEST(Plan, ATinyBudgetTakesMorePasses) {
  const auto passes = [](u64 bytes) {
    const Workload workload = records_of(100, 0, bytes);
    return forecast_merge(make_plan({}, workload), workload.sample, bytes).passes;
  };
  EXPECT_EQ(passes(kTerabyte / 1000), 1);
  EXPECT_EQ(passes(kTerabyte / 10), 2);
}

}  // namespace
}  // namespace gpusort::test
