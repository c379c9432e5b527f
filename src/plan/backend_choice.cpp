#include "plan/backend_choice.hpp"

#include <cmath>

#include "plan/merge_plan.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

using namespace tuning;

double cpu_seconds(const Workload& workload, u64 bytes, unsigned threads) {
  const Volume input = workload.sample.scaled_to(bytes);
  const double per_record =
      workload.footprint.keys_vary ? kCpuSecondsPerParsedRecord : kCpuSecondsPerRecord;
  const double seconds = static_cast<double>(input.records) * per_record +
                         static_cast<double>(input.bytes) * kCpuSecondsPerByte;
  return seconds * workload.effort / std::pow(threads, kThreadScaling);
}

/// What a sort of `bytes` under `budget` spends because its batches and blocks are small, and on
/// the passes that those add.
double overhead_seconds(const Workload& workload, u64 bytes, const Budget& budget) {
  const Plan plan = make_plan(budget, workload);
  const MergeForecast merge = forecast_merge(plan, workload.sample, bytes);
  if (merge.passes == 0) return 0;
  const auto size = static_cast<double>(bytes);
  const auto passes = static_cast<double>(merge.passes);
  double seconds = passes * size / static_cast<double>(plan.block_bytes) * kSecondsPerBlock;
  if (plan.on_gpu())
    seconds += (passes + 1) * static_cast<double>(merge.runs) * kGpuSecondsPerBatch;
  const double spilled = passes * size - static_cast<double>(plan.run_memory_bytes());
  return seconds + std::max(spilled, 0.0) / kAssumedDiskRate;
}

}  // namespace

bool gpu_pays_off(const Workload& workload, const Budget& budget) {
  if (workload.is_on_gpu) return true;
  const u64 bytes = workload.input_bytes.value_or(kAssumedStreamBytes);
  double saved = cpu_seconds(workload, bytes, budget.threads);
  const bool is_sort = workload.effort == 1;
  const u64 gpu_bytes = budget.gpu_bytes.value_or(kUnlimited);
  if (is_sort && gpu_bytes < kAmpleGpuBytes) {
    Budget without = budget;
    without.gpu_bytes.reset();
    if (!workload.footprint.records_vary &&
        std::max(workload.sample.bytes, workload.sample.key_bytes) > gpu_bytes / kRecordShare)
      return false;
    saved += overhead_seconds(workload, bytes, without) - overhead_seconds(workload, bytes, budget);
  }
  return saved > (workload.input_bytes ? kGpuStartSeconds : 0);
}

}  // namespace gpusort
