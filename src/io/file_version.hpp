// Telling whether a file was written to, from its status.
#pragma once

#include <sys/stat.h>

#include <chrono>

#include "base/types.hpp"

namespace gpusort {

/// A fingerprint of a file's status. It is kept small, since a sort holds one for each input.
class FileVersion {
 public:
  FileVersion() = default;
  explicit FileVersion(const struct stat& status);

  [[nodiscard]] u64 size() const { return size_; }
  [[nodiscard]] bool is_same_file(const struct stat& other) const;

  /// Whether `now` is another file, or has another size, mtime or ctime. The ctime exposes a writer
  /// that restores the mtime, and does not count if the mode, owner or link count changed with it.
  [[nodiscard]] bool has_changed(const struct stat& now) const;
  /// Like `has_changed`, but ignores the ctime. For a caller that knows of a rename, which changes
  /// the ctime and shows nowhere else in the status.
  [[nodiscard]] bool has_changed_apart_from_ctime(const struct stat& now) const;

 private:
  u64 file_ = 0;  // The inode number, mixed with the device.
  u64 size_ = 0;
  u64 mtime_ = 0;
  u32 ctime_fingerprint_ = 0;
  u32 attributes_fingerprint_ = 0;
};

/// File times advance in ticks, so a write in the same tick as the last one leaves no trace.
/// A FileVersion exposes every write to data that is read after `wait` has returned.
class TimestampTick {
 public:
  /// Takes note of the tick in which a file was last changed. A time in the future is ignored.
  void include(const struct stat& status);
  /// Sleeps until all included ticks are over: some milliseconds, or up to 2 s where file times are
  /// whole seconds.
  void wait() const;

 private:
  std::chrono::nanoseconds end_{0};
};

}  // namespace gpusort
