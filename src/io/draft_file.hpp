#pragma once

#include <string>

#include "io/file.hpp"

namespace gpusort {

/// A new file that others cannot see until it is whole, and that is gone unless it gets a name.
class DraftFile {
 public:
  /// It can get a name on the file system of `folder`.
  DraftFile(const std::string& folder, mode_t mode);

  [[nodiscard]] File& file() { return file_; }
  [[nodiscard]] const File& file() const { return file_; }

  /// Gives it the name `path`, unless a file has that already. Network file systems cannot always
  /// tell which it was, so neither does this. With `sync`, the data and then the name are durable.
  void publish(const std::string& path, bool sync) const;

 private:
  DraftFile(NewFile created, const std::string& folder);

  HiddenPath hidden_path_;
  File file_;
};

}  // namespace gpusort
