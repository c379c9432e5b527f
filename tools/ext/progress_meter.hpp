#pragma once

#include <chrono>

#include "gpusort/options.hpp"

namespace gpusort::cli {

/// Shows progress on standard error: as a bar on a terminal, and otherwise as plain lines.
class ProgressMeter {
 public:
  /// Unless `eager`, a sort that ends within a second shows nothing.
  explicit ProgressMeter(bool eager);
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter() { clear(); }

  void update(const Progress& progress);
  /// Takes the bar away, so that something else can be printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress, Clock::time_point now);

  const bool on_terminal_;
  const bool eager_;
  bool bar_shown_ = false;
  Progress last_;
  Clock::time_point last_update_ = Clock::now();
  Clock::time_point phase_start_ = last_update_;
  Clock::time_point next_show_ = last_update_;
};

}  // namespace gpusort::cli
