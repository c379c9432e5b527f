// Making a finished draft the output. Plain sorts, resumed ones and a cluster all end here.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/file_version.hpp"
#include "io/output_file.hpp"

namespace gpusort {

/// If a callback throws, the old output stays as it is.
struct Publishing {
  bool sync = true;  ///< Whether a rename is durable. A copy always is.
  /// Set if the old output is an input: what was read. Any other version of it is not replaced.
  std::optional<FileVersion> input = {};
  /// The rescue path of an earlier copy that was cut off. This result takes its place.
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
/// Otherwise the draft is copied into the old file. It first gets its rescue path, durably, and
/// keeps that unless the copy ends or has changed nothing. Signals wait meanwhile.
void publish(OutputFile& output, const Publishing& how);

/// The space that a copy of `bytes` will need on the old output's file system, if one is foreseen.
[[nodiscard]] u64 space_to_publish(const OutputFile& output, u64 bytes);

}  // namespace gpusort
