#include "cpu/cpu_backend.hpp"

#include <numeric>

#include "backend/basic_builder.hpp"
#include "cpu/cpu_executor.hpp"

namespace gpusort {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(ThreadPool& pool, MemoryMeter& memory, StageClock& clock)
      : pool_(pool), memory_(memory), clock_(clock) {}

  [[nodiscard]] const char* name() const override { return "cpu"; }

  std::unique_ptr<Region> make_staging(u64 bytes, Staging /*use*/) override {
    return make_region(bytes);
  }

  std::unique_ptr<Region> make_region(u64 capacity) override {
    return std::make_unique<HostRegion>(memory_, capacity);
  }

  void upload(u8* target, Bytes source) override { copy(target, source.data(), source.size()); }

  void copy(u8* target, const u8* source, u64 bytes) override {
    const auto busy = clock_.busy(Stage::kUpload);
    std::memcpy(target, source, bytes);
  }

  std::unique_ptr<Batch> open(const BatchRules& rules, const Load& load,
                              Arena& workspace) override {
    return std::make_unique<BasicBatch<CpuExecutor>>(CpuExecutor(pool_, workspace, clock_), clock_,
                                                     rules, load);
  }

  std::unique_ptr<BatchBuilder> begin(const BatchRules& rules, const Volume& room,
                                      Arena& workspace) override {
    return std::make_unique<BasicBuilder<CpuExecutor>>(CpuExecutor(pool_, workspace, clock_),
                                                       clock_, rules, room);
  }

 private:
  ThreadPool& pool_;
  MemoryMeter& memory_;
  StageClock& clock_;
};

}  // namespace

void CpuExecutor::exclusive_sum(u64* values, u64 count) {
  constexpr u64 kMinPart = 64 * kKiB;
  const u64 step = std::max(kMinPart, ceil_div(count, pool_.size()));
  const u64 parts = ceil_div(count, step);
  const auto part = [&](u64 i) {
    return std::span(values + i * step, std::min(step, count - i * step));
  };
  std::vector<u64> before(parts + 1);
  pool_.for_each(parts - 1,
                 [&](u64 i) { before[i + 1] = std::reduce(part(i).begin(), part(i).end()); });
  std::inclusive_scan(before.begin(), before.end(), before.begin());
  pool_.for_each(parts, [&](u64 i) {
    u64 sum = before[i];
    for (u64& value : part(i)) sum += std::exchange(value, sum);
  });
}

void CpuExecutor::gather(const SortedTable& sorted, u64 offset, MutableBytes target) const {
  const auto busy = clock_.busy(Stage::kKernels);
  gather_bytes(SortedTable(sorted), offset, target.size(), target.data());
}

std::unique_ptr<Backend> make_cpu_backend(ThreadPool& pool, MemoryMeter& host_memory,
                                          StageClock& clock) {
  return std::make_unique<CpuBackend>(pool, host_memory, clock);
}

}  // namespace gpusort
