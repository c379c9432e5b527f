#pragma once

#include <optional>
#include <string>

#include "io/file.hpp"

namespace gpusort {

/// The remedy in the error for an output that lacks space.
[[nodiscard]] std::string output_remedy();

/// Where a result is written. For a regular file that is a *draft*, which no one sees before
/// `publish`. Pipes, devices and inherited descriptors are written as a stream.
class OutputFile {
 public:
  /// "-" is standard output. The draft lies in `temp_dir` if the output's own folder is not
  /// writable. Throws now, not hours later, if the output could not be written.
  /// With a `lasting_path` the draft is the file of that name, which outlives a failure and is
  /// opened as it was left.
  OutputFile(const std::string& path, const std::string& temp_dir,
             const std::string& lasting_path = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Whether `file()` must be written in order, from its current position.
  [[nodiscard]] bool is_stream() const { return target_.empty(); }
  [[nodiscard]] File& file() { return file_; }
  [[nodiscard]] const File& file() const { return file_; }
  /// For messages, and not yet escaped.
  [[nodiscard]] const std::string& name() const { return name_; }

  // The remaining functions must not be called for a stream.

  /// The output's path, with symbolic links resolved.
  [[nodiscard]] const std::string& target() const { return target_; }
  [[nodiscard]] const std::string& draft_folder() const { return draft_folder_; }
  /// Whether a rename may be allowed, and would keep the old file's hard links and owner.
  [[nodiscard]] bool may_replace(const struct stat& old) const;
  /// The draft's name. If it has none, it gets a hidden one.
  [[nodiscard]] const std::string& draft_path();
  /// Whether the draft keeps that name after a failure.
  [[nodiscard]] bool is_lasting() const { return !lasting_path_.empty(); }

 private:
  File open(const std::string& path, const std::string& temp_dir);

  std::string name_;
  std::string target_;
  std::string draft_folder_;
  HiddenPath hidden_path_;
  std::string lasting_path_;
  File file_;
};

/// Returns the folder in which an output's data would lie, or nothing if it is a stream.
[[nodiscard]] std::optional<std::string> output_folder(const std::string& path);

/// Returns the path for an output's lasting draft called `name`. An existing draft wins. A new one
/// goes beside the output, or in `temp_dir` if the output exists in a folder that is not writable.
[[nodiscard]] std::string lasting_path_for(const std::string& path, const std::string& temp_dir,
                                           const std::string& name);

/// Returns the rescue path of an output whose drafts may lie in `temp_dir`, if a file is there.
[[nodiscard]] std::optional<std::string> find_rescue(const std::string& path,
                                                     const std::string& temp_dir);

}  // namespace gpusort
