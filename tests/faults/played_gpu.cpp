// A GPU that is always there and always worth using: the CPU backend, with faults in every call.
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "cpu/cpu_backend.hpp"
#include "faults/injector.hpp"
#include "gpu/traits.hpp"
#include "gpusort/error.hpp"
#include "support/host_trays.hpp"

namespace gpusort::test {
namespace {

void use_gpu() {
  if (strikes(Fault::kGpuError)) throw Error(ErrorCode::kGpu, "the GPU failed", "use the CPU");
}

/// Owns a `Wrapped`, and uses the GPU at each call of it.
template <class Wrapped>
class OnGpu {
 public:
  explicit OnGpu(std::unique_ptr<Wrapped> wrapped) : wrapped_(std::move(wrapped)) {}

  Wrapped* operator->() const {
    use_gpu();
    return wrapped_.get();
  }
  /// For what the host knows without asking.
  [[nodiscard]] const Wrapped& known() const { return *wrapped_; }

 private:
  std::unique_ptr<Wrapped> wrapped_;
};

class PlayedBatch final : public Batch {
 public:
  explicit PlayedBatch(std::unique_ptr<Batch> batch) : batch_(std::move(batch)) {}

  u32 records_in() const override { return batch_.known().records_in(); }
  u64 bytes_in() const override { return batch_.known().bytes_in(); }
  std::optional<u32> bad_record() const override { return batch_.known().bad_record(); }
  std::optional<u32> odd_record() const override { return batch_.known().odd_record(); }
  u64 found_parts() const override { return batch_.known().found_parts(); }
  u32 records() const override { return batch_.known().records(); }
  u64 bytes() const override { return batch_.known().bytes(); }
  u32 blank_rows() const override { return batch_.known().blank_rows(); }
  u64 dropped_hash() const override { return batch_.known().dropped_hash(); }

  u64 start_of(u32 record) override { return batch_->start_of(record); }
  void read_load(u64 offset, MutableBytes target) override { batch_->read_load(offset, target); }
  void sort(const Goal& goal) override { batch_->sort(goal); }
  void merge(const Cuts& cuts, const Goal& goal) override { batch_->merge(cuts, goal); }
  EdgeGroups edge_groups(const Cuts& cuts) override { return batch_->edge_groups(cuts); }
  [[nodiscard]] u32 numbers_taken() const override { return batch_->numbers_taken(); }
  MergedOffers merge_offers(std::span<const Offer> offers, u64 limit) override {
    return batch_->merge_offers(offers, limit);
  }
  OrderedFront check_order() override { return batch_->check_order(); }
  Position position_of(u64 rank) override { return batch_->position_of(rank); }
  Occurrence record_at(u32 rank) override { return batch_->record_at(rank); }
  Group group_at(u32 rank) override { return batch_->group_at(rank); }
  void gather(u64 offset, MutableBytes target) const override {
    batch_->gather(offset, target);
    perhaps_flip(Fault::kFlippedInMemory, target);
  }
  void gather_into(Tray& tray, u64 offset, u64 size) const override {
    batch_->gather_into(tray, offset, size);
    perhaps_flip(Fault::kFlippedInMemory, {tray.data(), size});
  }
  Position position_at(u64 offset) override { return batch_->position_at(offset); }
  std::vector<BlockStart> block_starts(u64 offset, u64 block_bytes) override {
    return batch_->block_starts(offset, block_bytes);
  }
  void read_key(u32 rank, u32 depth, MutableBytes target) override {
    batch_->read_key(rank, depth, target);
  }

 private:
  OnGpu<Batch> batch_;
};

class PlayedBuilder final : public BatchBuilder {
 public:
  explicit PlayedBuilder(std::unique_ptr<BatchBuilder> builder) : builder_(std::move(builder)) {}

  void extend(const u8* data, u64 size) override { builder_->extend(data, size); }
  std::unique_ptr<Batch> open(const Load& load) override {
    return std::make_unique<PlayedBatch>(builder_->open(load));
  }

 private:
  OnGpu<BatchBuilder> builder_;
};

class PlayedBackend final : public Backend {
 public:
  PlayedBackend(ThreadPool& pool, MemoryMeter& gpu_memory, StageClock& clock)
      : pool_(pool),
        gpu_memory_(gpu_memory),
        clock_(clock),
        backend_(make_cpu_backend(pool, memory_, clock)) {}

  const char* name() const override { return "gpu"; }

  std::unique_ptr<Region> make_staging(u64 bytes, Staging use) override {
    return backend_->make_staging(bytes, use);
  }
  std::unique_ptr<Region> make_region(u64 bytes) override {
    use_gpu();
    auto region = std::make_unique<HostRegion>(gpu_memory_, bytes);
    const std::lock_guard lock(mutex_);
    regions_.emplace_back(region->data(), bytes);
    return region;
  }
  void upload(u8* target, Bytes source) override {
    require_own(target);
    backend_->upload(target, source);
    perhaps_flip(Fault::kFlippedInMemory, {target, source.size()});
  }
  void copy(u8* target, const u8* source, u64 bytes) override {
    require_own(source);
    backend_->copy(target, source, bytes);
    perhaps_flip(Fault::kFlippedInMemory, {target, bytes});
  }
  std::unique_ptr<Batch> open(const BatchRules& rules, const Load& load, Arena& arena) override {
    require_own(load.data);
    return std::make_unique<PlayedBatch>(backend_->open(rules, load, arena));
  }
  std::unique_ptr<BatchBuilder> begin(const BatchRules& rules, const Volume& room,
                                      Arena& arena) override {
    return std::make_unique<PlayedBuilder>(backend_->begin(rules, room, arena));
  }
  std::vector<std::unique_ptr<Tray>> make_trays(const Plan& plan) override {
    const std::shared_ptr<ExtentCoder> coder = plan.coder_bytes > 0 ? make_host_coder() : nullptr;
    std::vector<std::unique_ptr<Tray>> trays;
    while (trays.size() < kGpuTrays)
      trays.push_back(make_host_tray(make_region(plan.tray_bytes), coder, pool_, clock_));
    return trays;
  }

 private:
  /// On one real GPU, a worker would get away with touching another's memory.
  void require_own(const u8* address) {
    const std::lock_guard lock(mutex_);
    const auto holds = [&](Bytes region) {
      return !std::less()(address, region.data()) &&
             std::less()(address, region.data() + region.size());
    };
    expect(std::ranges::any_of(regions_, holds), "a GPU is given only its own memory");
  }

  ThreadPool& pool_;
  MemoryMeter& gpu_memory_;
  StageClock& clock_;
  std::mutex mutex_;
  std::vector<Bytes> regions_;
  MemoryMeter memory_;
  OnGpu<Backend> backend_;
};

}  // namespace

GPUSORT_WRAP_SYMBOL("_ZN7gpusort15machine_has_gpuEv", bool, machine_has_gpu, void) { return true; }

GPUSORT_WRAP_SYMBOL("_ZN7gpusort12gpu_pays_offERKNS_8WorkloadERKNS_6BudgetE", bool, gpu_pays_off,
                    const Workload&, const Budget&) {
  return true;
}

GPUSORT_WRAP_SYMBOL("_ZN7gpusort9start_gpuEi", u64, start_gpu, int) {
  use_gpu();
  return kGiB;
}

// Each process has GPUs of its own, so tests that run side by side do not share their memory.
GPUSORT_WRAP_SYMBOL("_ZN7gpusort10gpu_traitsEi", GpuTraits, gpu_traits, int device) {
  return {.id = "played-" + std::to_string(::getpid()) + '-' + std::to_string(device)};
}

GPUSORT_WRAP_SYMBOL(
    "_ZN7gpusort16make_gpu_backendEiRKNS_4PlanERNS_10ThreadPoolERNS_11MemoryMeterES6_RNS_"
    "10StageClockE",
    std::unique_ptr<Backend>, make_gpu_backend, int, const Plan&, ThreadPool& pool, MemoryMeter&,
    MemoryMeter& gpu_memory, StageClock& clock) {
  use_gpu();
  return std::make_unique<PlayedBackend>(pool, gpu_memory, clock);
}

}  // namespace gpusort::test
