#include "io/file_version.hpp"

#include <algorithm>
#include <ctime>
#include <initializer_list>
#include <thread>

#include "io/file.hpp"

namespace gpusort {
namespace {

using std::chrono::nanoseconds;

constexpr u64 kMixingFactor = 0x9E3779B97F4A7C15;
/// The coarsest timestamp resolution, which is FAT's.
constexpr std::chrono::seconds kLongestTick{2};

u64 file_number(const struct stat& status) { return status.st_ino ^ status.st_dev * kMixingFactor; }

u32 fingerprint_of(std::initializer_list<u64> values) {
  u64 hash = 0;
  for (const u64 value : values) hash = (hash ^ hash >> 32 ^ value) * kMixingFactor;
  return static_cast<u32>(hash >> 32);
}

nanoseconds since_epoch(const timespec& time) {
  // Nanoseconds overflow in the year 2262, and a file may state any time.
  constexpr time_t kLatestSecond = 9'000'000'000;
  return std::chrono::seconds(std::clamp<time_t>(time.tv_sec, 0, kLatestSecond)) +
         nanoseconds(time.tv_nsec);
}

nanoseconds time_on(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return since_epoch(now);
}

/// No system call reports the resolution of file times, so this takes the coarsest that fits the
/// file's mtime and ctime: that of FAT, of ext3 with small inodes, or of exFAT.
nanoseconds tick_of(const struct stat& status) {
  using namespace std::chrono_literals;
  for (const nanoseconds tick : std::initializer_list<nanoseconds>{kLongestTick, 1s, 10ms}) {
    if (since_epoch(status.st_mtim) % tick == 0ns && since_epoch(status.st_ctim) % tick == 0ns)
      return tick;
  }
  return 1ns;
}

}  // namespace

FileVersion::FileVersion(const struct stat& status)
    : file_(file_number(status)),
      size_(status.st_size),
      mtime_(modified_at(status)),
      ctime_fingerprint_(fingerprint_of({static_cast<u64>(since_epoch(status.st_ctim).count())})),
      attributes_fingerprint_(
          fingerprint_of({status.st_mode, status.st_uid, status.st_gid, status.st_nlink})) {}

bool FileVersion::is_same_file(const struct stat& other) const {
  return file_number(other) == file_;
}

bool FileVersion::has_changed(const struct stat& now) const {
  const FileVersion other(now);
  return has_changed_apart_from_ctime(now) ||
         (other.ctime_fingerprint_ != ctime_fingerprint_ &&
          other.attributes_fingerprint_ == attributes_fingerprint_);
}

bool FileVersion::has_changed_apart_from_ctime(const struct stat& now) const {
  return !is_same_file(now) || static_cast<u64>(now.st_size) != size_ || modified_at(now) != mtime_;
}

void TimestampTick::include(const struct stat& status) {
  const nanoseconds now = time_on(CLOCK_REALTIME);
  for (const nanoseconds time : {since_epoch(status.st_mtim), since_epoch(status.st_ctim)}) {
    if (time <= now) end_ = std::max(end_, time + tick_of(status));
  }
}

void TimestampTick::wait() const {
  using namespace std::chrono_literals;
  // The kernel stamps files with the coarse clock, which lags by some milliseconds.
  for (nanoseconds left; (left = end_ - time_on(CLOCK_REALTIME_COARSE)) > 0ns;) {
    if (left > 2 * kLongestTick) return;  // The clock was set back.
    std::this_thread::sleep_for(std::max<nanoseconds>(left, 1ms));
  }
}

}  // namespace gpusort
