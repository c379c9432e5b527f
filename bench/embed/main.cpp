// Times a Sorter beside sort_files and stxxl::sorter, and how soon it can be cancelled.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "common/arguments.hpp"
#include "gpusort/gpusort.hpp"
#include "stxxl_peer.hpp"

namespace gpusort::bench {
namespace {

constexpr const char* kUsage = R"(Usage: gpusort-embed FILE [OPTION]...
FILE holds 100-byte records. The output and the spills go to its folder.

  --memory SIZE         The budget of the host, and of a GPU. Default: 1G.
  --backend cpu|gpu     Default: cpu.
  --push N              The records in each push. Default: 100000.
  --repeat N            Take the median of N runs. Default: 3.
  --cancel N            Also cancel at N moments, and give the longest wait. Default: 0.
)";

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class Trial {
 public:
  explicit Trial(const Arguments& arguments)
      : path_(arguments.operands().front()),
        folder_(std::filesystem::absolute(path_).parent_path()),
        memory_(arguments.number("--memory", 1 << 30, 16 << 20, UINT64_MAX)),
        push_bytes_(kRecordBytes * arguments.number("--push", 100'000, 1, 1 << 30)),
        repeat_(arguments.number("--repeat", 3, 1, 1000)),
        records_(std::filesystem::file_size(path_) / kRecordBytes * kRecordBytes) {
    const bool on_gpu = arguments.has("--backend") && arguments.text("--backend") == "gpu";
    options_.set_memory(memory_).set_gpu_memory(memory_).add_temp_dir(folder_);
    options_.set_backend(on_gpu ? BackendChoice::kGpu : BackendChoice::kCpu);
    std::ifstream(path_, std::ios::binary)
        .read(reinterpret_cast<char*>(records_.data()), std::ssize(records_));
    expected_.add_all(records_);
  }

  [[nodiscard]] double time_files() const {
    const std::string output = folder_ + "/gpusort-embed.out";
    return median([&] { sort_files({path_}, output, Layout::sort_benchmark(), options_); },
                  [&] { std::filesystem::remove(output); });
  }

  [[nodiscard]] double time_sorter() const {
    return checked_median([&](Tally tally) {
      Sorter sorter(Layout::sort_benchmark(), options_);
      return push_and_pull(sorter, tally);
    });
  }

#ifdef GPUSORT_HAS_STXXL
  [[nodiscard]] double time_stxxl() const {
    return checked_median(
        [&](Tally tally) { return sort_with_stxxl(records_, memory_, folder_, tally); });
  }
#endif

  /// Returns how long `cancel` takes when it comes `delay` after the start.
  [[nodiscard]] double time_cancel(Seconds delay) const {
    Sorter sorter(Layout::sort_benchmark(), options_);
    const std::future<Tally> work =
        std::async(std::launch::async, [&] { return push_and_pull(sorter, {.checks = false}); });
    std::this_thread::sleep_for(delay);
    const Clock::time_point start = Clock::now();
    sorter.cancel();
    const Seconds waited = Clock::now() - start;
    work.wait();
    return waited.count();
  }

 private:
  Tally push_and_pull(Sorter& sorter, Tally tally) const {
    for (std::size_t at = 0; at < records_.size(); at += push_bytes_) {
      sorter.push(std::span(records_).subspan(at, std::min(push_bytes_, records_.size() - at)));
    }
    sorter.finish();
    while (const std::optional<SortedBatch> batch = sorter.pull()) tally.add_all(batch->bytes());
    return tally;
  }

  /// The run that is checked is not timed.
  double checked_median(const std::function<Tally(Tally)>& sort) const {
    const Tally tally = sort({});
    if (!tally.in_order || tally.records != expected_.records || tally.sum != expected_.sum)
      throw std::runtime_error("a result is wrong");
    return median([&] { sort({.checks = false}); });
  }

  double median(
      const std::function<void()>& work, const std::function<void()>& clean_up = [] {}) const {
    std::vector<double> times;
    while (times.size() < repeat_) {
      const Clock::time_point start = Clock::now();
      work();
      times.push_back(Seconds(Clock::now() - start).count());
      clean_up();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  const std::string path_;
  const std::string folder_;
  const std::uint64_t memory_;
  const std::size_t push_bytes_;
  const std::size_t repeat_;
  std::vector<std::byte> records_;
  Options options_;
  Tally expected_;
};

void run(const Arguments& arguments) {
  const Trial trial(arguments);
  const double files = trial.time_files();
  const double sorter = trial.time_sorter();
  std::printf("sort_files     %7.3f s\nSorter         %7.3f s  %.2f times sort_files\n", files,
              sorter, sorter / files);
#ifdef GPUSORT_HAS_STXXL
  if (!arguments.has("--backend") || arguments.text("--backend") != "gpu") {
    const double peer = trial.time_stxxl();
    std::printf("stxxl::sorter  %7.3f s  %.2f times Sorter\n", peer, peer / sorter);
  }
#endif
  const auto moments = static_cast<int>(arguments.number("--cancel", 0, 0, 1000));
  double longest = 0;
  for (int i = 0; i < moments; ++i)
    longest = std::max(longest, trial.time_cancel(Seconds(sorter * (i + 0.5) / moments)));
  if (moments > 0) std::printf("cancel         %7.3f s  at most\n", longest);
}

}  // namespace
}  // namespace gpusort::bench

int main(int argc, char** argv) try {
  const gpusort::bench::Arguments arguments(
      argc, argv, {"--memory", "--backend", "--push", "--repeat", "--cancel"});
  if (arguments.has("--help") || arguments.operands().size() != 1) {
    std::fputs(gpusort::bench::kUsage, stdout);
    return arguments.has("--help") ? 0 : 2;
  }
  gpusort::bench::run(arguments);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "gpusort-embed: %s\n", failure.what());
  return 2;
}
