#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/machine_lock.hpp"
#include "io/file.hpp"

namespace gpusort {

/// Makes one attempt at a sort the only user of a resume folder.
///
/// Each attempt creates a lock file of its own there, and then looks at those of others. Their
/// owner is alive if it holds an `flock` on the file, which all clients of NFS see, or a
/// MachineLock of its name, which all mounts on one machine see. Any other lock file is removed.
/// Where neither lock reaches, that takes the folder from a living owner, which must therefore ask
/// `is_held` before each step that others rely on.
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
  /// Returns false if one of them has a living owner.
  [[nodiscard]] bool remove_other_locks();

  const File& folder_;
  const std::string path_;
  const std::optional<MachineLock> on_machine_;
  std::optional<File> file_;
  bool has_taken_over_ = false;
};

}  // namespace gpusort
