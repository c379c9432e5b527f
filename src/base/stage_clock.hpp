#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include "gpusort/stats.hpp"

namespace gpusort {

enum class Stage { kRead, kUpload, kKernels, kDownload, kChecksum, kWrite };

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

  /// Ends the phase that began with the clock or at the last call, and names it.
  void end_phase(const char* name);

  /// Fills in the times, from the phases that have ended.
  void report(Stats& stats) const;

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr unsigned kStages = 6;

  /// The seconds spent with each set of stages busy, indexed by a bit for each stage.
  using SecondsBySet = std::array<double, 1U << kStages>;

  void change(Stage stage, int operations);
  void advance();
  static Timing summarise(const char* name, const SecondsBySet& seconds);

  mutable std::mutex mutex_;
  std::array<int, kStages> in_flight_{};
  Clock::time_point last_change_ = Clock::now();
  SecondsBySet current_{};
  std::vector<std::pair<const char*, SecondsBySet>> phases_;
};

}  // namespace gpusort
