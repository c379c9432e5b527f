#pragma once

#include <string>

#include "gpusort/error.hpp"
#include "io/file.hpp"
#include "io/file_version.hpp"

namespace gpusort {

/// An input has changed while it was read, so what was read of it is worthless. Its code is `kIo`.
class InputChanged : public Error {
 public:
  explicit InputChanged(const std::string& message) : Error(ErrorCode::kIo, message) {}
};

/// An open input that must keep the content it had when it was first seen. One thread at a time.
class WatchedFile {
 public:
  /// Throws unless `file` has `version`. `version` must outlive this object, which updates it after
  /// harmless changes such as a chmod. Pipes, devices and the files of /proc and /sys have no
  /// version, and always pass.
  WatchedFile(File file, FileVersion& version);

  [[nodiscard]] File& file() { return file_; }

  /// Throws InputChanged if the file has changed. Otherwise all that was read so far is of one
  /// version.
  void require_unchanged();

  /// Calls `read` and then `require_unchanged`. If `read` throws and the file has changed, the
  /// change is reported instead.
  template <class Read>
  void checked(const Read& read) {
    try {
      read();
    } catch (...) {
      require_unchanged();
      throw;
    }
    require_unchanged();
  }

 private:
  /// Where the file lies now, or nothing if /proc is not mounted.
  [[nodiscard]] std::string current_path() const;

  File file_;
  FileVersion& version_;
  bool has_version_ = false;
  std::string path_;  // The path at the last check, to recognise a rename.
};

/// Throws InputChanged for the input `name`, which had `version` and has the status `now`.
[[noreturn]] void throw_changed_input(const std::string& name, const FileVersion& version,
                                      const struct stat& now);

}  // namespace gpusort
