// Both backends' sort and merge, beside other sorts, on keys that are in their memory already.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "gen/distribution.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpusort/error.hpp"
#include "job/budget.hpp"
#include "job/job.hpp"
#include "layout/layout_compiler.hpp"
#include "peers.hpp"
#include "pipeline/resources.hpp"
#include "stopwatch.hpp"

namespace gpusort::bench {
namespace {

using gen::Distribution;

struct Input {
  BackendChoice backend;
  u64 count;
  Distribution distribution = Distribution::kUniform;
  u32 runs = 0;  ///< If not 0, so many equal parts are in order already.

  bool operator==(const Input&) const = default;
};

/// A backend with an input in its memory. The CPU's has one thread, as its peers do.
class Rig {
 public:
  explicit Rig(const Input& input)
      : input_(input),
        plan_(plan_for(Options().set_backend(input.backend).set_memory(64 * kGiB))),
        resources_(plan_, meter_, clock_),
        load_(resources_.backends().front()->make_region(plan_.areas.load_bytes)),
        workspace_(resources_.backends().front()->make_region(plan_.areas.workspace_bytes)) {
    MemoryMeter unplanned;
    HostRegion memory(unplanned, bytes());
    memory.commit(bytes());
    generate({reinterpret_cast<u64*>(memory.data()), input.count});
    load_->commit(bytes() + kReadSlack);
    resources_.backends().front()->upload(load_->data(), {memory.data(), bytes()});
  }

  /// Keeps the last one, since benchmarks of one input follow each other.
  static std::unique_ptr<Rig>& current() {
    static std::unique_ptr<Rig> rig;
    return rig;
  }

  static Rig& of(const Input& input) {
    if (current() && current()->input_ != input) current().reset();
    if (!current()) current() = std::make_unique<Rig>(input);
    return *current();
  }

  [[nodiscard]] Keys keys() const {
    return {reinterpret_cast<const u64*>(load_->data()), input_.count};
  }

  /// From encoded keys to the order of the records. Making the pairs is timed too.
  double time_sort() {
    const std::unique_ptr<Batch> batch = open();
    return seconds_of([&] { batch->sort({}); });
  }

  double time_merge() {
    Cuts cuts;
    for (u64 run = 0; run <= input_.runs; ++run) cuts.run_starts.push_back(run_start(run));
    const std::unique_ptr<Batch> batch = open();
    return seconds_of([&] { batch->merge(cuts, {.always_merges = true}); });
  }

 private:
  [[nodiscard]] u64 bytes() const { return input_.count * sizeof(u64); }
  [[nodiscard]] u32 run_start(u64 run) const {
    return static_cast<u32>(input_.count * run / input_.runs);
  }

  void generate(std::span<u64> keys) const {
    const gen::Ranks ranks(input_.distribution, 0, keys.size());
    const u32 shift = input_.distribution == Distribution::kPrefix ? 32 : 0;
    ThreadPool pool(std::thread::hardware_concurrency());
    pool.for_ranges(keys.size(), 1, [&](u64 begin, u64 end) {
      for (u64 i = begin; i < end; ++i) {
        gen::Random random(0, i);
        keys[i] = ranks.of(i, random) >> shift;
      }
    });
    pool.for_each(input_.runs, [&](u64 run) {
      std::sort(keys.begin() + run_start(run), keys.begin() + run_start(run + 1));
    });
  }

  [[nodiscard]] Plan plan_for(const Options& options) const {
    return prepare({.options = options,
                    .schema = schema_,
                    .budget = {.host_bytes = 64 * kGiB, .claim = host_budget(options).claim},
                    .workload = {bytes(), true, {sizeof(u64), 1, sizeof(u64)}}});
  }

  std::unique_ptr<Batch> open() {
    return resources_.backends().front()->open({schema_, plan_}, {load_->data(), bytes()},
                                               workspace_);
  }

  const Input input_;
  const Schema schema_ = LayoutCompiler(Layout::array(Key::u64(0))).compile();
  const Plan plan_;
  MemoryMeter meter_;
  StageClock clock_;
  Resources resources_;
  std::unique_ptr<Region> load_;
  Arena workspace_;
};

void add(const std::string& name, const Input& input, const std::function<double(Rig&)>& time) {
  const auto measure = [=](benchmark::State& state) {
    Rig& rig = Rig::of(input);
    time(rig);
    while (state.KeepRunning()) state.SetIterationTime(time(rig));
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(input.count));
  };
  // NOLINTNEXTLINE(clang-analyzer-*): the library owns what it registers.
  benchmark::RegisterBenchmark(name.c_str(), measure)
      ->UseManualTime()
      ->Iterations(5)
      ->Unit(benchmark::kMillisecond);
}

using Peers = std::initializer_list<std::pair<const char*, double (*)(Keys)>>;

void add_backend(const std::string& name, BackendChoice backend, u32 bits, Peers peers) {
  for (const auto& [label, distribution] : gen::kDistributions) {
    const Input input{backend, u64{1} << bits, distribution};
    const std::string prefix = name + "/sort/" + std::string(label) + '/';
    add(prefix + "gpusort", input, &Rig::time_sort);
    for (const auto& [peer, time] : peers) {
      add(prefix + peer, input, [time_keys = time](Rig& rig) { return time_keys(rig.keys()); });
    }
  }
  for (const u32 window_bits : {bits - 6, bits - 3, bits}) {
    for (const u32 runs : {16, 256, 4096}) {
      const Input input{backend, u64{1} << window_bits, Distribution::kUniform, runs};
      const std::string prefix =
          name + '/' + std::to_string(runs) + "-runs/2^" + std::to_string(window_bits) + '/';
      add(prefix + "merge", input, &Rig::time_merge);
      add(prefix + "sort-again", input, &Rig::time_sort);
    }
  }
}

}  // namespace
}  // namespace gpusort::bench

int main(int argc, char** argv) {
  using namespace gpusort::bench;
  benchmark::Initialize(&argc, argv);
  add_backend("cpu", gpusort::BackendChoice::kCpu, 23,
              {{"std::sort", time_std_sort}, {"vqsort", time_vqsort}});
#ifdef GPUSORT_HAS_CUB
  try {
    std::ignore = gpusort::start_gpu();
    add_backend("gpu", gpusort::BackendChoice::kGpu, 28,
                {{"cub-radix", time_cub_radix_sort}, {"cub-merge", time_cub_merge_sort}});
  } catch (const gpusort::Error& missing) {
    std::cerr << missing.what() << '\n';
  }
#endif
  benchmark::RunSpecifiedBenchmarks();
  Rig::current().reset();  // While CUDA still runs.
}
