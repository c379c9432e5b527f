#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/file.hpp"

namespace gpusort {

/// If one throws, the old output stays as it is.
struct CommitHooks {
  std::function<void()> last_check = [] {};   ///< Just before a rename or a copy is tried.
  std::function<void()> before_copy = [] {};  ///< Once there is room for that.
};

/// Where the result goes. A regular file changes only in `commit`; until then the result grows in
/// a file that has no name. Pipes, devices and inherited descriptors are written as a stream.
class OutputFile {
 public:
  /// "-" is standard output. The result grows in `temp_dir` if the output's own folder is not
  /// writable. Throws now, not hours later, if the output could not be written.
  /// With a `lasting_name` it grows in a file of that name, which outlives a failure and is opened
  /// as it was left.
  OutputFile(const std::string& path, const std::string& temp_dir,
             const std::string& lasting_name = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Whether `file()` must be written in order, from its current position.
  [[nodiscard]] bool is_stream() const { return publish_ == Publish::kNothing; }
  [[nodiscard]] File& file() { return file_; }

  /// Makes what was written the output, durably if `sync`: by a rename, or else by a copy.
  void commit(bool sync, const CommitHooks& hooks = {});
  /// The space that such a copy will need beyond the old file's, for a result of `bytes`.
  [[nodiscard]] u64 space_to_copy(u64 bytes) const;

 private:
  enum class Publish {
    kNothing,
    kRename,
    kCopy,  ///< A rename would lose hard links or the owner, or is not allowed.
  };

  File open(const std::string& path, const std::string& temp_dir, const std::string& lasting_name);
  File open_lasting(const std::string& temp_dir, const std::string& name, bool replaces);
  bool adopt_attributes(const struct stat& old) const;
  bool try_rename(bool sync, const CommitHooks& hooks);
  void copy_in(bool sync, const CommitHooks& hooks);

  std::string name_;
  std::string target_;      // With symbolic links resolved.
  HiddenPath hidden_path_;  // These two are the name of `file_`, if it has one.
  std::string lasting_path_;
  Publish publish_ = Publish::kNothing;
  File file_;
};

/// Where an OutputFile of these arguments has left its lasting file, if it has.
[[nodiscard]] std::optional<std::string> find_lasting_file(const std::string& path,
                                                           const std::string& temp_dir,
                                                           const std::string& lasting_name);

/// Returns the folder in which an output's data would lie, or nothing if it is a stream.
[[nodiscard]] std::optional<std::string> output_folder(const std::string& path);

}  // namespace gpusort
