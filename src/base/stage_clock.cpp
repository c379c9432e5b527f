#include "base/stage_clock.hpp"

#include <algorithm>
#include <bit>

namespace gpusort {
namespace {

constexpr std::array kStageNames = {"read",     "upload", "kernels", "download",
                                    "checksum", "codec",  "write"};

constexpr unsigned bit(Stage stage) { return 1U << static_cast<unsigned>(stage); }

}  // namespace

void StageClock::change(Stage stage, int operations) {
  const std::lock_guard lock(mutex_);
  advance();
  const auto index = static_cast<unsigned>(stage);
  in_flight_[index] += operations;
  std::optional<std::uint64_t>& range = traced_ranges_[index];
  if (range && in_flight_[index] == 0) {
    tracer_.end(*range);
    range.reset();
  } else if (!range && in_flight_[index] > 0 && tracer_.begin != nullptr) {
    range = tracer_.begin(kStageNames[index]);
  }
}

void StageClock::set_tracer(const StageTracer& tracer) {
  const std::lock_guard lock(mutex_);
  tracer_ = tracer;
}

void StageClock::advance() {
  unsigned set = 0;
  for (unsigned stage = 0; stage < kStages; ++stage) {
    if (in_flight_[stage] > 0) set |= 1U << stage;
  }
  const Clock::time_point now = Clock::now();
  current_[set] += std::chrono::duration<double>(now - last_change_).count();
  last_change_ = now;
}

void StageClock::end_phase(const char* name) {
  const std::lock_guard lock(mutex_);
  advance();
  phases_.emplace_back(name, current_);
  current_ = {};
}

Timing StageClock::summarise(const char* name, const SecondsBySet& seconds) {
  Timing timing{.name = name};
  for (const char* stage : kStageNames) timing.stages.push_back({.name = stage});
  for (unsigned set = 0; set < seconds.size(); ++set) {
    timing.seconds += seconds[set];
    for (unsigned stage = 0; stage < kStages; ++stage) {
      StageTiming& times = timing.stages[stage];
      const bool busy = (set >> stage & 1) != 0;
      (busy ? times.busy_seconds : times.waiting_seconds) += seconds[set];
      if (busy && std::popcount(set) > 1) times.overlapped_seconds += seconds[set];
    }
    const auto any_busy = [&](unsigned stages) { return (set & stages) != 0; };
    if (any_busy(bit(Stage::kRead)) && any_busy(bit(Stage::kWrite))) {
      timing.read_and_write_seconds += seconds[set];
      if (any_busy(bit(Stage::kKernels)) && any_busy(bit(Stage::kUpload) | bit(Stage::kDownload))) {
        timing.all_busy_seconds += seconds[set];
      }
    }
  }
  return timing;
}

void StageClock::report(Stats& stats) const {
  const std::lock_guard lock(mutex_);
  SecondsBySet total{};
  for (const auto& [name, seconds] : phases_) {
    stats.phases.push_back(summarise(name, seconds));
    std::ranges::transform(total, seconds, total.begin(), std::plus{});
  }
  const Timing whole = summarise("total", total);
  stats.seconds = whole.seconds;
  stats.stages = whole.stages;
  stats.bottleneck = std::ranges::max(whole.stages, {}, &StageTiming::busy_seconds).name;
}

}  // namespace gpusort
