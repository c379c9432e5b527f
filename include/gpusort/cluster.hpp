// One sort of files, shared among tasks on any machines that share a file system.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "gpusort/export.h"
#include "gpusort/layout.hpp"
#include "gpusort/options.hpp"
#include "gpusort/stats.hpp"

namespace gpusort {

/// Each task constructs a ClusterSort with the same arguments, and calls one step. All tasks of a
/// step must have ended before the next step begins. Options may differ between tasks, except
/// `set_verify`.
///
/// A step may be repeated, or run twice at once. A step that finds its work done returns at once,
/// with counts of 0. Every function throws gpusort::Error when it fails, and is thread-safe.
class GPUSORT_API ClusterSort {
 public:
  /// One of a step's tasks, counted from 0.
  struct Part {
    static constexpr std::uint64_t kMaxCount = 100'000;

    std::uint64_t index = 0;
    std::uint64_t count = 1;
  };

  struct StepStatus {
    /// The number of parts in the step, or 0 if that is not yet decided or no longer matters.
    std::uint64_t count = 0;
    std::vector<std::uint64_t> missing;  ///< The indexes of the parts that are still to do.
  };

  struct Status {
    bool is_finished = false;
    std::uint64_t input_bytes = 0;  ///< The size of the input files, as stored.
    StepStatus runs;
    StepStatus merge;
  };

  /// The inputs must be files. `output` is a file or, if it ends in a slash, a folder for the files
  /// part-00000, part-00001 and so on, each with the header. The layout must not have a limit.
  ClusterSort(std::vector<std::string> inputs, std::string output, Layout layout,
              std::string work_dir)
      : inputs_(std::move(inputs)),
        output_(std::move(output)),
        layout_(std::move(layout)),
        work_dir_(std::move(work_dir)) {}

  /// Sorts a share of the inputs into runs in the work folder.
  Stats form_runs(Part part, const Options& options = {}) const;
  /// Writes a slice of the result. `part.count` may differ from that of `form_runs`.
  Stats merge_slice(Part part, const Options& options = {}) const;
  /// Checks that the slices have no gaps or overlaps, publishes them as the output, and frees the
  /// work folder's space. The counts that it returns are those of all tasks together.
  Stats finish(const Options& options = {}) const;

  /// Reports which parts are still to do. Writes nothing.
  [[nodiscard]] Status status(const Options& options = {}) const;
  /// Forecasts a sort whose runs are formed by `parts` tasks. Writes nothing. The memory figures
  /// are those of one task.
  [[nodiscard]] Forecast forecast(std::uint64_t parts, const Options& options = {}) const;

 private:
  std::vector<std::string> inputs_;
  std::string output_;
  Layout layout_;
  std::string work_dir_;
};

[[nodiscard]] GPUSORT_API std::string to_json(const ClusterSort::Status& status);

}  // namespace gpusort
