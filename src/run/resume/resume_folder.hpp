#pragma once

#include <memory>
#include <string>

#include "run/journal.hpp"
#include "run/resume/manifest.hpp"
#include "run/resume/resume_lock.hpp"
#include "run/store/packet_log.hpp"

namespace gpusort {

/// The folder of a resumable sort, locked against other sorts. It holds a manifest and the files of
/// the runs. One thread at a time.
class ResumeFolder {
 public:
  /// Creates the folder if need be, and reads its manifest up to the first packet that is torn.
  explicit ResumeFolder(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Whether a sort has begun in it.
  [[nodiscard]] bool has_begun() const { return log_ != nullptr; }
  /// The durable state. To add a step, set its members here and then call `record`.
  [[nodiscard]] Manifest& manifest() { return manifest_; }

  /// Empties it for a new sort.
  void begin(const SortIdentity& identity);
  /// Opens the run files, truncated to their sizes at the last step. Throws `kCorruption` if they
  /// are shorter.
  [[nodiscard]] RunFiles open_runs() const;

  /// Makes a step durable. All data that the step refers to must be durable already.
  void record(Manifest::Step step, const Run& run = {});

  /// Throws if another attempt has taken the folder over. See ResumeLock.
  void require_lock() const;
  [[nodiscard]] bool has_taken_over() const { return lock_->has_taken_over(); }

  /// Removes our files, and no others.
  void clear();

  /// Throws `kInvalidArgument` with the folder's name in front.
  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  void read_manifest();

  const std::string path_;
  File folder_;
  const std::unique_ptr<ResumeLock> lock_;
  Manifest manifest_;
  std::unique_ptr<PacketLog> log_;
};

/// Truncates a file to the `bytes` that were made durable, and seeks to its end. Throws
/// `kCorruption` if the file is shorter.
[[nodiscard]] File reopen_at(File file, u64 bytes);

}  // namespace gpusort
