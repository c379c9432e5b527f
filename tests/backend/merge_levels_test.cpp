#include <algorithm>

#include "gpu/gpu_backend.hpp"
#include "layout/layout_compiler.hpp"
#include "pipeline/resources.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

class MergeLevels : public BackendTest {};

TEST_P(MergeLevels, AnyNumberOfRunsMergesStably) {
  constexpr u64 kKeyBytes = 10;
  constexpr u64 kRecordBytes = 14;
  const Schema schema =
      LayoutCompiler(Layout::fixed(kRecordBytes).by(Key::bytes(0, kKeyBytes))).compile();
  Budget budget{.host_bytes = kGiB, .threads = 2};
  if (GetParam() == BackendChoice::kGpu) budget.gpu_bytes = std::min(start_gpu(), kGiB);
  const Plan plan = make_plan(budget, {.sample = {kRecordBytes, 1, 0}});
  MemoryMeter meter;
  StageClock clock;
  Resources resources(plan, meter, clock);
  Backend& backend = *resources.backends().front();
  const std::unique_ptr<Region> load = backend.make_region(8 * kMiB);
  load->commit(load->capacity());
  Arena workspace(backend.make_region(16 * kMiB));

  Random random(1);
  const auto key_of = [](const std::string& record) { return record.substr(0, kKeyBytes); };
  for (const u32 runs : {2, 33, 65, 700, 4200}) {
    std::vector<std::string> records;
    Cuts cuts{.run_starts = {0}};
    while (cuts.run_starts.size() <= runs) {
      for (u64 count = random.below(300'000 / runs); count > 0; --count)
        records.push_back(random.text(kKeyBytes, "ab") + random.bytes(kRecordBytes - kKeyBytes));
      std::ranges::sort(std::span(records).subspan(cuts.run_starts.back()), {}, key_of);
      cuts.run_starts.push_back(static_cast<u32>(records.size()));
    }
    std::string bytes = join(records);
    backend.upload(load->data(), as_bytes(bytes));
    const std::unique_ptr<Batch> batch =
        backend.open({schema, plan}, {load->data(), bytes.size()}, workspace);
    batch->merge(cuts, {.always_merges = true});
    const MutableBytes result(reinterpret_cast<u8*>(bytes.data()), bytes.size());
    for (u64 at = 0; at < result.size(); at += plan.piece_bytes)
      batch->gather(at, result.subspan(at, std::min(plan.piece_bytes, result.size() - at)));
    std::ranges::stable_sort(records, {}, key_of);
    EXPECT_TRUE(same_bytes(bytes, join(records))) << runs;
  }
}

GPUSORT_ON_BOTH_BACKENDS(MergeLevels);

}  // namespace
}  // namespace gpusort::test
