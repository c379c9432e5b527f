#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gpusort/stats.hpp"

namespace gpusort {

enum class Stage { kRead, kUpload, kKernels, kDownload, kChecksum, kCodec, kWrite };

/// Hooks that report each stage's busy periods to a profiler. `begin` returns a range id for `end`.
struct StageTracer {
  std::uint64_t (*begin)(const char* stage) = nullptr;
  void (*end)(std::uint64_t range) = nullptr;
};

/// Measures when each stage of the pipeline has work in flight. Thread-safe.
class StageClock {
  struct Stop {
    Stage stage;
    void operator()(StageClock* clock) const { clock->change(stage, -1); }
  };

 public:
  /// Keeps a stage busy until it is destroyed or reset.
  using Busy = std::unique_ptr<StageClock, Stop>;

  [[nodiscard]] Busy busy(Stage stage) {
    change(stage, 1);
    return Busy(this, Stop{stage});
  }

  void set_tracer(const StageTracer& tracer);

  /// Ends the current phase and names it. A phase starts at construction or at the previous call.
  void end_phase(const char* name);

  /// Fills in the times, from the phases that have ended.
  void report(Stats& stats) const;

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr unsigned kStages = 7;

  /// The seconds spent with each set of stages busy, indexed by a bit for each stage.
  using SecondsBySet = std::array<double, 1U << kStages>;

  void change(Stage stage, int operations);
  void advance();
  static Timing summarise(const char* name, const SecondsBySet& seconds);

  mutable std::mutex mutex_;
  std::array<int, kStages> in_flight_{};
  StageTracer tracer_;
  std::array<std::optional<std::uint64_t>, kStages> traced_ranges_;
  Clock::time_point last_change_ = Clock::now();
  SecondsBySet current_{};
  std::vector<std::pair<const char*, SecondsBySet>> phases_;
};

}  // namespace gpusort
