// Runs that a GPU packs, keeps and unpacks. The program of tests/faults runs these too, on GPUs
// that the CPU plays.
#include <algorithm>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

class GpuRuns : public BackendTest {
 protected:
  /// Sorts on the GPU, and expects the CPU's result.
  void check(const std::string& input, const Layout& layout, const Options& settings) {
    sort_files({scratch.write("in", input)}, scratch.path("expected"), layout,
               options().set_backend(BackendChoice::kCpu));
    EXPECT_TRUE(same_bytes(sorted(input, layout, settings), scratch.read("expected")));
    EXPECT_LE(stats.peak_gpu_bytes, settings.gpu_memory().value_or(0));
  }
};

std::string numbered_rows(Random& random, u64 count) {
  std::string text;
  for (u64 i = 0; i < count; ++i) {
    text += random.text(1 + random.below(3), "abc") + ',' + std::to_string(random.below(1000)) +
            ',' + random.text(random.one_in(500) ? 3000 : random.below(20), "xy") + '\n';
  }
  return text;
}

TEST_P(GpuRuns, AnyTierCodecAndRingGivesTheSameResult) {
  const Layout by_number = Layout::lines().separator(',').by(LineKey::parse("2,2n"));
  const std::vector layouts = {Layout::lines(), by_number, by_number.unique(), by_number.count(),
                               Layout::csv().header_lines(0).separator(',').by(Column::parse("2"))};
  for (u64 seed = 0; seed < cases(15); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Options chosen = options().set_run_size(random.pick<u64>({3000, 20'000, 100'000}));
    chosen.set_gpu_memory(random.pick<u64>({32, 128, 1024}) * kMiB)
        .set_run_memory(random.pick<u64>({0, kUnlimited}))
        .set_spill_compression(random.pick(
            {SpillCompression::kAuto, SpillCompression::kZstd, SpillCompression::kNone}))
        .set_staging(random.pick({StagingChoice::kPlain, StagingChoice::kWriteCombined}));
    if (random.one_in(3)) chosen.add_device(0).add_device(0);
    if (random.one_in(4)) chosen.set_resume_dir(scratch.path("state"));
    check(numbered_rows(random, 15'000), layouts[seed % layouts.size()], chosen);
  }
}

TEST_P(GpuRuns, TiersFillInOrder) {
  const std::string records = Random(1).bytes(100 * 600'000);
  const Options small_batches = options().set_run_size(2 * kMiB).set_run_memory(kUnlimited);
  check(records, Layout::sort_benchmark(), Options(small_batches).set_memory(32 * kMiB));
  EXPECT_EQ(stats.gpu_run_bytes, records.size());
  EXPECT_EQ(stats.spill_bytes_written, 0U);

  check(records, Layout::sort_benchmark(),
        Options(small_batches)
            .set_memory(32 * kMiB)
            .set_gpu_memory(96 * kMiB)
            .set_run_size(12 * kMiB));
  EXPECT_GT(stats.gpu_run_bytes, 10 * kMiB);
  EXPECT_GT(stats.spill_bytes_written, 0U);
  EXPECT_LT(stats.gpu_run_bytes + stats.spill_bytes_written, records.size() - 10 * kMiB);
  EXPECT_EQ(stats.run_codec, "none");
}

TEST_P(GpuRuns, TheWriteCombinedRingServesTheMergeUnlessTheHostMustDecompress) {
  Random random(2);
  const std::string rows = numbered_rows(random, 50'000);
  const Options combined =
      options().set_run_size(100'000).set_staging(StagingChoice::kWriteCombined);
  check(rows, Layout::lines(), Options(combined).set_spill_compression(SpillCompression::kNone));
  EXPECT_EQ(stats.staging, "write-combined");
  check(
      rows, Layout::lines(),
      Options(combined).set_spill_compression(SpillCompression::kZstd).set_gpu_memory(128 * kMiB));
  EXPECT_EQ(stats.run_codec, "zstd");
  EXPECT_EQ(stats.staging, "plain");
}

TEST_P(GpuRuns, KeysThatNeedAllWorkspacesGetThem) {
  Random random(3);
  const std::string rows = numbered_rows(random, 20'000) + random.text(3 * kMiB, "ab") + '\n' +
                           numbered_rows(random, 100);
  const LineKey whole = LineKey::parse("1f");
  check(rows, Layout::lines().by(whole).by(whole).by(whole).by(whole),
        options().set_gpu_memory(64 * kMiB).set_run_size(100'000));
}

TEST_P(GpuRuns, KeysEncodedAheadSurviveAMisleadingSample) {
  Random random(4);
  std::string rows;
  for (int i = 0; i < 100; ++i) rows += random.text(1000, "ab") + ",1\n";
  check(rows + numbered_rows(random, 50'000),
        Layout::lines().separator(',').by(LineKey::parse("2,2n")), options());
  EXPECT_EQ(stats.runs, 0U);
}

TEST_P(GpuRuns, ABadValueIsNamedWhereverItsKeyWasEncoded) {
  std::string rows = "n\n";
  for (int i = 2; i <= 40'000; ++i) rows += i == 25'000 || i == 39'000 ? "x\n" : "12345\n";
  const Error error =
      error_of([&] { sorted(rows, Layout::csv().by(Column::parse("n:number")), options()); });
  EXPECT_NE(std::string(error.what()).find("25000"), std::string::npos) << error.what();
}

INSTANTIATE_TEST_SUITE_P(, GpuRuns, ::testing::Values(BackendChoice::kGpu),
                         [](const auto& /*test*/) { return "gpu"; });

}  // namespace
}  // namespace gpusort::test
