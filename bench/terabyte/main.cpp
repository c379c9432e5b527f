// Sorts more records than any storage at hand would hold, by making them in memory.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <future>
#include <stdexcept>

#include "common/arguments.hpp"
#include "gpusort/gpusort.hpp"
#include "records.hpp"

namespace gpusort::bench {
namespace {

constexpr const char* kUsage = R"(Usage: gpusort-terabyte [OPTION]...
Makes 100-byte records in memory, each a random 10-byte key and 90 zeros, and pushes them through a
Sorter that compresses its runs with zstd. It checks the order and a hash of all records as it pulls
them, and then the memory caps. It prints the times, and the sort's statistics as JSON.

  --size BYTES        of all records (1TB)
  --memory SIZE       the cap on host memory (100G)
  --gpu-memory SIZE   the cap on GPU memory (16G)
  --temp-dir DIR      for the runs that memory does not hold (/var/tmp)
  --backend gpu|cpu   (gpu)
  --parallel N        the threads that make and check records (all)
)";

constexpr std::uint64_t kGibibyte = std::uint64_t{1} << 30;
constexpr std::uint64_t kPushRecords = 320'000;

void push_all(Sorter& sorter, Records& made, std::uint64_t records) {
  std::array<std::vector<std::byte>, 2> buffers;
  const auto make_next = [&](std::vector<std::byte>& buffer) {
    buffer.resize(std::min(kPushRecords, records - made.count()) * Records::kBytes);
    made.make(buffer);
  };
  for (make_next(buffers[0]); !buffers[0].empty(); buffers[0].swap(buffers[1])) {
    std::future<void> next = std::async(std::launch::async, make_next, std::ref(buffers[1]));
    sorter.push(buffers[0]);
    next.get();
  }
}

void require(bool holds, const char* failure) {
  if (!holds) throw std::runtime_error(failure);
}

double peak_rss_gib() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / kGibibyte;
}

void run(const Arguments& arguments) {
  constexpr std::uint64_t kMost = ~std::uint64_t{0};
  const std::uint64_t size = arguments.number("--size", 1'000'000'000'000, Records::kBytes, kMost);
  const std::uint64_t memory = arguments.number("--memory", 100 * kGibibyte, 1 << 24, kMost);
  const std::uint64_t gpu_memory = arguments.number("--gpu-memory", 16 * kGibibyte, 1 << 24, kMost);
  const bool on_cpu = arguments.has("--backend") && arguments.text("--backend") == "cpu";
  const Options options =
      Options()
          .set_backend(on_cpu ? BackendChoice::kCpu : BackendChoice::kGpu)
          .set_memory(memory)
          .set_gpu_memory(gpu_memory)
          .set_input_size(size)
          .set_spill_compression(SpillCompression::kZstd)
          .add_temp_dir(arguments.has("--temp-dir") ? arguments.text("--temp-dir") : "/var/tmp");

  const auto start = std::chrono::steady_clock::now();
  const auto report = [&](const char* step) {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("%-7s after %.1f s, peak RSS %.2f GiB\n", step, time.count(), peak_rss_gib());
    std::fflush(stdout);
  };
  Records made(arguments.threads());
  Records pulled(arguments.threads());
  Sorter sorter(Layout::sort_benchmark(), options);
  push_all(sorter, made, size / Records::kBytes);
  sorter.finish();
  report("pushed");
  while (const std::optional<SortedBatch> batch = sorter.pull()) pulled.check(batch->bytes());
  report("pulled");

  const Stats stats = sorter.stats();
  std::fputs(to_json(stats).c_str(), stdout);
  require(pulled.is_in_order(), "the records are out of order");
  require(pulled.count() == made.count() && pulled.hash() == made.hash(),
          "the records are not those that were pushed");
  require(stats.peak_host_bytes <= memory && stats.peak_gpu_bytes <= gpu_memory,
          "a cap was passed");
  require(peak_rss_gib() <= static_cast<double>(memory) / kGibibyte + 1,
          "the RSS passed the cap by more than CUDA and this program take");
  std::puts("The order, the hash and the caps hold.");
}

}  // namespace
}  // namespace gpusort::bench

int main(int argc, char** argv) try {
  const gpusort::bench::Arguments arguments(
      argc, argv, {"--size", "--memory", "--gpu-memory", "--temp-dir", "--backend", "--parallel"});
  if (arguments.has("--help") || !arguments.operands().empty()) {
    std::fputs(gpusort::bench::kUsage, stdout);
    return arguments.has("--help") ? 0 : 2;
  }
  gpusort::bench::run(arguments);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "gpusort-terabyte: %s\n", failure.what());
  return 2;
}
