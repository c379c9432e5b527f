// Making a finished draft the output. Plain sorts, resumed ones and a cluster all end here.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/file_version.hpp"
#include "io/output_file.hpp"

namespace gpusort {

/// How to publish a draft. If a callback throws, the old output stays as it is.
struct Publishing {
  bool sync = true;  ///< Whether a rename is durable. A copy always is.
  /// If the old output is also an input: the version that was read. Publishing fails if the file
  /// has changed since.
  std::optional<FileVersion> input = {};
  /// The rescue path of an earlier copy that was interrupted. That file is removed once this result
  /// is published.
  std::optional<std::string> earlier_rescue = {};
  /// Called just before the old output would change, perhaps more than once.
  std::function<void()> last_check = [] {};
  /// Called if the draft must be copied, once there is room for that.
  std::function<void()> before_copy = [] {};
  /// Takes a line for the user about a failure that came after the output had changed.
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

/// Makes what was written to `output` the output, by a rename where that loses nothing. If that
/// throws, the old output is as it was.
///
/// Otherwise the draft is copied into the old file. The draft is first renamed, durably, to its
/// rescue path. It stays there only if the copy fails after changing the old file. Signals are
/// deferred during the copy.
void publish(OutputFile& output, const Publishing& how);

/// The space needed on the old output's file system to copy a result of `bytes` over it, or 0 if a
/// rename is expected.
[[nodiscard]] u64 space_to_publish(const OutputFile& output, u64 bytes);

}  // namespace gpusort
