// Where runs go, and in what form.
#include "support/oracle.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

class Tiers : public BackendTest {
 protected:
  [[nodiscard]] Options within(u64 mebibytes) const {
    return options()
        .set_memory(mebibytes * kMiB)
        .set_gpu_memory(16 * kMiB)
        .set_run_memory(kUnlimited)
        .set_verify(true);
  }

  void sort_records(const std::string& records, const Options& settings) {
    EXPECT_EQ(sorted(records, Layout::sort_benchmark(), settings).size(), records.size());
    EXPECT_LE(stats.peak_host_bytes, settings.memory().value_or(0));
  }
};

TEST_P(Tiers, RunsStayInMemoryWhileTheBudgetLasts) {
  const std::string records = Random(1).bytes(100 * 503'000);  // One and a half times 32 MiB.
  sort_records(records, within(32 + 8));                       // The verifier takes 8.
  EXPECT_GT(stats.spill_bytes_written, 0);
  EXPECT_LT(stats.spill_bytes_written, records.size() / 3 * 2);

  sort_records(records, within(96).set_run_size(4 * kMiB));
  EXPECT_GT(stats.runs, 10);
  EXPECT_EQ(stats.spill_bytes_written + stats.spill_bytes_read, 0);
}

TEST_P(Tiers, LongLinesThatComeLatePushRunsOutOfMemory) {
  Random random(2);
  std::vector<std::string> lines(150'000);
  for (std::string& line : lines) line = random.text(99, "abcdefgh");
  for (int i = 0; i < 6; ++i) lines.push_back(random.text(2 * kMiB - 1, "abcdefgh"));
  const std::string input = join(lines, "\n");
  std::ranges::sort(lines);
  EXPECT_TRUE(same_bytes(sorted(input, Layout::lines(), within(16)), join(lines, "\n")));
  EXPECT_LE(stats.peak_host_bytes, 16 * kMiB);
}

TEST_P(Tiers, CompressionShrinksWhatItCanAndNeverGrowsTheRest) {
  Random random(3);
  const std::string noise = random.bytes(100 * 200'000);
  const std::string text = random.text(noise.size(), "01");
  const Options to_disk = within(16).set_run_memory(0);
  sort_records(noise, Options(to_disk).set_spill_compression(SpillCompression::kNone));
  const u64 raw_bytes = stats.spill_bytes_written;
  sort_records(noise, Options(to_disk).set_spill_compression(SpillCompression::kZstd));
  EXPECT_EQ(stats.spill_bytes_written, raw_bytes);
  sort_records(text, Options(to_disk).set_spill_compression(SpillCompression::kZstd));
  EXPECT_LT(stats.spill_bytes_written, raw_bytes / 3);
  sort_records(text + noise, Options(to_disk).set_spill_compression(SpillCompression::kZstd));
  EXPECT_LT(stats.spill_bytes_written, raw_bytes * 3 / 2);
}

GPUSORT_ON_BOTH_BACKENDS(Tiers);

}  // namespace
}  // namespace gpusort::test
