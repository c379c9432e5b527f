#pragma once

#include <string>

#include "io/file.hpp"

namespace gpusort {

/// A new file that is invisible to others until it is published, and is deleted if it never is.
class DraftFile {
 public:
  /// The file can be published only on the file system of `folder`.
  DraftFile(const std::string& folder, mode_t mode);

  [[nodiscard]] File& file() { return file_; }
  [[nodiscard]] const File& file() const { return file_; }

  /// Links the file as `path`, unless that exists already. The caller is not told which happened,
  /// since network file systems cannot always tell. With `sync`, the data and then the name are
  /// made durable.
  void link_as(const std::string& path, bool sync) const;

 private:
  DraftFile(NewFile created, const std::string& folder);

  HiddenPath hidden_path_;
  File file_;
};

}  // namespace gpusort
