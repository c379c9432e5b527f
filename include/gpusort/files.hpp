// Sorting files. Several inputs count as one, and "-" is standard input or output. Unless the
// layout is verbatim, a folder stands for the files in and below it, in byte order of their paths,
// without names that start with "." or "_". Every function throws gpusort::Error when it fails.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusort/export.h"
#include "gpusort/layout.hpp"
#include "gpusort/options.hpp"
#include "gpusort/stats.hpp"

namespace gpusort {

/// Sorts `inputs` into `output`, which may be one of them. If `output` is a regular file, it gets
/// the whole result or stays as it was.
GPUSORT_API Stats sort_files(const std::vector<std::string>& inputs, const std::string& output,
                             const Layout& layout, const Options& options = {});

/// Merges `inputs` that are each in order already. Their order is not checked, and no record is
/// lost if it is wrong. It spills only if they outnumber the descriptors, or if their current
/// records outgrow the buffers that the budget allows.
GPUSORT_API Stats merge_files(const std::vector<std::string>& inputs, const std::string& output,
                              const Layout& layout, const Options& options = {});

/// Returns what `sort_files` would do, and writes nothing. `Options::set_input_size` stands in for
/// the size of the inputs.
[[nodiscard]] GPUSORT_API Forecast forecast_files(const std::vector<std::string>& inputs,
                                                  const std::string& output, const Layout& layout,
                                                  const Options& options = {});

/// As `forecast_files`, for `merge_files`.
[[nodiscard]] GPUSORT_API Forecast forecast_merge_files(const std::vector<std::string>& inputs,
                                                        const std::string& output,
                                                        const Layout& layout,
                                                        const Options& options = {});

/// Cleans up for a program that is about to exit on a signal. Call it from a thread, not from a
/// signal handler. Temporary files have names only briefly, or on file systems such as NFS. This
/// removes those names, and any sort that needs a new one then blocks forever. If a result is being
/// copied over an old output, this first waits for the copy to finish.
GPUSORT_API void abandon_temporary_files();

/// The first record that is out of order.
struct Disorder {
  std::uint64_t record = 0;         ///< Counted from 1, including header lines.
  std::uint64_t offset = 0;         ///< The file offset of its first byte.
  std::optional<std::string> line;  ///< Its text without the terminator, if it is a line.
};

/// Checks in one pass that `input` is sorted. Under `Layout::unique`, equal groups are disorder
/// too, and under `Layout::count` each line has its count in front. A limit ends the check early.
[[nodiscard]] GPUSORT_API std::optional<Disorder> check_file(const std::string& input,
                                                             const Layout& layout,
                                                             const Options& options = {});

}  // namespace gpusort
