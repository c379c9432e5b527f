#include "io/watched_file.hpp"

#include <filesystem>
#include <utility>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {

WatchedFile::WatchedFile(File file, FileVersion& version)
    : file_(std::move(file)), version_(version) {
  // Pseudo file systems such as /proc report no capacity.
  const struct stat status = file_.status();
  has_version_ =
      S_ISREG(status.st_mode) && (status.st_blocks > 0 || file_.free_bytes() != kUnlimited);
  if (!has_version_) return;
  path_ = current_path();
  require_unchanged();
}

void WatchedFile::require_unchanged() {
  if (!has_version_) return;
  const struct stat now = file_.status();
  if (version_.has_changed(now)) {
    std::string path = current_path();
    if (path == path_ || version_.has_changed_apart_from_ctime(now))
      throw_changed_input(file_.name(), version_, now);
    path_ = std::move(path);
  }
  version_ = FileVersion(now);
}

std::string WatchedFile::current_path() const {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file_.descriptor()),
                                       ignored);
}

void throw_changed_input(const std::string& name, const FileVersion& version,
                         const struct stat& now) {
  const char* change = !version.is_same_file(now)                        ? "was replaced"
                       : version.size() != static_cast<u64>(now.st_size) ? "changed its size"
                                                                         : "changed";
  throw InputChanged(printable(name) + ": the file " + change +
                     " while it was read; try again when nothing writes to it");
}

}  // namespace gpusort
