// A forecast shows the plan that the sort then follows. This program sees every plan that is made.
#include <cstdlib>
#include <utility>

#include "faults/injector.hpp"
#include "io/file_system.hpp"
#include "plan/plan.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

/// The sizes of each plan that was made since they were last taken.
std::vector<std::vector<u64>> plans_made;
bool is_recording_plans = false;

class Forecasts : public ::testing::TestWithParam<const char*> {
 protected:
  Forecasts() : scratch(GetParam()) {
    // A default budget then is the same from call to call, and a tmpfs takes much of it.
    ::setenv("SLURM_JOB_ID", scratch.folder().c_str(), 1);
    ::setenv("SLURM_MEM_PER_NODE", "56", 1);
    Random random(1);
    std::string lines;
    while (lines.size() < 20 * kMiB) lines += random.text(127, "abcdefgh") + '\n';
    inputs = {scratch.write("in", lines)};
    options.set_backend(BackendChoice::kCpu).add_temp_dir(scratch.folder()).set_sync(false);
    is_recording_plans = true;
  }
  ~Forecasts() override {
    is_recording_plans = false;
    for (const char* name : {"SLURM_JOB_ID", "SLURM_MEM_PER_NODE"}) ::unsetenv(name);
  }

  static std::vector<std::vector<u64>> take_plans() { return std::exchange(plans_made, {}); }

  const Scratch scratch;
  std::vector<std::string> inputs;
  Options options;
};

TEST_P(Forecasts, OfASort) {
  for (const bool verifies : {false, true}) {
    options.set_verify(verifies);
    const std::string output = scratch.path(verifies ? "out.zst" : "out");
    const Forecast forecast = forecast_files(inputs, output, Layout::lines(), options);
    const auto foreseen = take_plans();
    const Stats stats = sort_files(inputs, output, Layout::lines(), options);
    ASSERT_EQ(foreseen.size(), 1U);
    EXPECT_EQ(take_plans(), foreseen);
    EXPECT_EQ(stats.runs, forecast.runs);
    EXPECT_LE(forecast.host_bytes, (is_in_memory(GetParam()) && !verifies ? 18 : 28) * kMiB);
  }
}

TEST_P(Forecasts, OfTheSteps) {
  const ClusterSort sort(inputs, scratch.path("out"), Layout::fixed(128), scratch.folder());
  const Forecast forecast = sort.forecast(1, options);
  const auto foreseen = take_plans();
  const Stats runs = sort.form_runs({0, 1}, options);
  sort.merge_slice({0, 1}, options);
  ASSERT_EQ(foreseen.size(), 2U);
  EXPECT_EQ(take_plans(), foreseen);
  EXPECT_EQ(runs.runs, forecast.runs);
}

INSTANTIATE_TEST_SUITE_P(, Forecasts, ::testing::Values("/var/tmp", "/dev/shm"),
                         [](const auto& test) { return test.index == 0 ? "disk" : "tmpfs"; });

}  // namespace

GPUSORT_WRAP_SYMBOL("_ZN7gpusort9make_planERKNS_6BudgetERKNS_8WorkloadE", Plan, make_plan,
                    const Budget& budget, const Workload& workload) {
  Plan plan = real_make_plan(budget, workload);
  if (is_recording_plans) {
    plans_made.push_back({plan.budget.host_bytes, plan.budget.threads, plan.ring_bytes,
                          plan.index_bytes, plan.backend_bytes, plan.tier_bytes, plan.batch_bytes,
                          plan.block_bytes});
  }
  return plan;
}

}  // namespace gpusort::test
