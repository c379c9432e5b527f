#include "progress_meter.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "gpusort/text.hpp"

namespace gpusort::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBarWidth = 12;

const char* name_of(Progress::Phase phase) {
  return phase == Progress::Phase::kReading   ? "reading"
         : phase == Progress::Phase::kMerging ? "merging"
                                              : "writing";
}

std::string format_duration(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole < 100) return std::to_string(whole) + " s";
  if (whole < 6000) return std::to_string(whole / 60) + " min";
  return std::to_string(whole / 3600) + " h " + std::to_string(whole / 60 % 60) + " min";
}

}  // namespace

ProgressMeter::ProgressMeter(bool eager)
    : on_terminal_(::isatty(STDERR_FILENO) != 0), eager_(eager) {
  if (!eager) next_show_ += 1s;
}

void ProgressMeter::update(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.phase != last_.phase || progress.bytes < last_.bytes) {
    phase_start_ = last_update_;
    if (eager_) next_show_ = now;
  }
  const bool just_ended = progress.bytes == progress.total_bytes && progress.bytes != last_.bytes;
  if (now >= next_show_ || (eager_ && just_ended)) show(progress, now);
  last_ = progress;
  last_update_ = now;
}

void ProgressMeter::show(const Progress& progress, Clock::time_point now) {
  next_show_ = now + (on_terminal_ ? 200ms : 5s);
  const auto done = static_cast<double>(progress.bytes);
  const double rate =
      done / std::max(std::chrono::duration<double>(now - phase_start_).count(), 1e-6);

  std::string line = std::string(name_of(progress.phase)) + ' ';
  std::string time_left;
  const std::uint64_t total = std::max(progress.total_bytes.value_or(0), progress.bytes);
  if (progress.total_bytes && progress.bytes > 0) {
    const double share = done / static_cast<double>(total);
    const auto filled = static_cast<std::size_t>(share * kBarWidth);
    if (on_terminal_)
      line += '[' + std::string(filled, '#') + std::string(kBarWidth - filled, '.') + "] ";
    line += format_size(progress.bytes) + " of " + format_size(total);
    time_left =
        ", " + format_duration(static_cast<double>(total - progress.bytes) / rate) + " left";
  } else {
    line += format_size(progress.bytes);
  }
  line += ", " + format_size(static_cast<std::uint64_t>(rate)) + "/s" + time_left;
  std::fprintf(stderr, on_terminal_ ? "\r%s\x1b[K" : "gpusort-ext: %s\n", line.c_str());
  bar_shown_ = on_terminal_;
}

void ProgressMeter::clear() {
  if (bar_shown_) std::fputs("\r\x1b[K", stderr);
  bar_shown_ = false;
}

}  // namespace gpusort::cli
