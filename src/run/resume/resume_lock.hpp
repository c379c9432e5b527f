#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/machine_lock.hpp"
#include "io/file.hpp"

namespace gpusort {

/// Makes one attempt at a sort the only user of a resume folder.
///
/// Each attempt creates its own lock file in the folder, and then examines the other lock files. A
/// file's owner is alive if it holds an `flock` on the file, which all NFS clients see, or a
/// MachineLock of the file's name, which all mounts on one machine see. Any other lock file is
/// removed. If neither lock is visible, that takes the folder from a live owner, so an owner must
/// check `is_held` before each step that others rely on.
class ResumeLock {
 public:
  /// Returns null if another attempt has the folder.
  [[nodiscard]] static std::unique_ptr<ResumeLock> take(const File& folder);
  ResumeLock(const ResumeLock&) = delete;
  ResumeLock& operator=(const ResumeLock&) = delete;
  ~ResumeLock();

  [[nodiscard]] bool is_held() const { return File::open_if_present(path_).has_value(); }
  /// Whether an earlier attempt had not given the folder up, and so might still write to its files.
  [[nodiscard]] bool has_taken_over() const { return has_taken_over_; }

 private:
  ResumeLock(const File& folder, const std::string& name);
  /// Removes the lock files of other attempts. Returns false if one has a live owner.
  [[nodiscard]] bool remove_other_locks();

  const File& folder_;
  const std::string path_;
  const std::optional<MachineLock> on_machine_;
  std::optional<File> file_;
  bool has_taken_over_ = false;
};

}  // namespace gpusort
