// Sorting on a real GPU that is made to seem integrated, or to lack virtual memory.
#ifdef GPUSORT_HAS_CUDA
#include "gpu/traits.hpp"

#include <algorithm>

#include "support/played_slurm_job.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

class GpuWithTraits : public BackendTest {
 protected:
  void TearDown() override { play_gpu_traits(std::nullopt); }

  static void play(GpuTraits traits) {
    traits.id = std::to_string(draw_token());  // No other test has a slot on it.
    play_gpu_traits(traits);
  }

  [[nodiscard]] Options defaults() const {
    return Options().set_backend(GetParam()).set_sync(false).add_temp_dir(scratch.folder());
  }

  void expect_sorts_lines(u64 count, const Options& chosen) {
    Random random(count);
    std::vector<std::string> lines(count);
    for (std::string& line : lines) line = random.text(random.below(200), "abcdefgh");
    const std::string output = sorted(join(lines, "\n"), Layout::lines(), chosen);
    std::ranges::sort(lines);
    EXPECT_TRUE(same_bytes(output, join(lines, "\n")));
  }

  /// The plan for an input that would fill any budget.
  Forecast forecast(Options chosen) {
    return forecast_files({scratch.write("in", "b\na\n")}, scratch.path("out"), Layout::lines(),
                          chosen.set_input_size(64 * kGiB));
  }
};

TEST_P(GpuWithTraits, HasAnIdThatLasts) {
  EXPECT_EQ(gpu_traits(0).id.size(), 32U);
  EXPECT_EQ(gpu_traits(0).id, gpu_traits(0).id);
}

TEST_P(GpuWithTraits, PlainRegionsSortOneBatch) {
  play({.has_virtual_memory = false});
  expect_sorts_lines(10'000, defaults());
  EXPECT_EQ(stats.runs, 0U);
  EXPECT_GT(stats.peak_gpu_bytes, 200 * kMiB);  // Mapped regions would take a few pages.
  EXPECT_LE(stats.peak_gpu_bytes, 256 * kMiB);
}

TEST_P(GpuWithTraits, PlainRegionsSpillAndMergeWithinTheCap) {
  play({.has_virtual_memory = false});
  expect_sorts_lines(300'000, options().set_gpu_memory(16 * kMiB));
  EXPECT_GT(stats.runs, 1U);
  EXPECT_LE(stats.peak_gpu_bytes, 16 * kMiB);
}

TEST_P(GpuWithTraits, PlainRegionsLeaveMostOfTheGpuFreeForAShortStream) {
  play({.has_virtual_memory = false});
  const PlayedSlurmJob job(128);  // A Sorter then looks 4 MiB ahead for the input's end.
  const std::string records(6 * kMiB, 'x');
  Sorter sorter(Layout::fixed(64), defaults());
  sorter.push(records);
  sorter.finish();
  EXPECT_TRUE(same_bytes(pull_all(sorter), records));
  EXPECT_LE(sorter.stats().peak_gpu_bytes, kGiB);
}

TEST_P(GpuWithTraits, AnIntegratedOneSharesTheHostsDefault) {
  play({.is_integrated = true});
  const PlayedSlurmJob job(256);
  const auto expect_split = [&](const Options& chosen, u64 host, u64 gpu) {
    const Forecast plan = forecast(chosen);
    EXPECT_EQ(ceil_div(plan.host_bytes, kMiB), host);
    EXPECT_EQ(ceil_div(plan.gpu_bytes, kMiB), gpu);
  };
  expect_split(defaults(), 64, 64);
  expect_split(defaults().set_memory(96 * kMiB), 96, 32);
  expect_split(defaults().set_gpu_memory(96 * kMiB), 32, 96);
  expect_split(defaults().set_memory(200 * kMiB).set_gpu_memory(200 * kMiB), 200, 200);

  expect_sorts_lines(800'000, defaults());
  EXPECT_GT(stats.runs, 1U);
  EXPECT_LE(stats.peak_host_bytes + stats.peak_gpu_bytes, 128 * kMiB);
}

INSTANTIATE_TEST_SUITE_P(, GpuWithTraits, ::testing::Values(BackendChoice::kGpu),
                         [](const auto&) { return "gpu"; });

}  // namespace
}  // namespace gpusort::test
#endif
