// Sorting files. Several inputs count as one, and "-" is standard input or output.
// Every function throws gpusort::Error when it fails.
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

/// Sorts `inputs` into `output`, which may be one of them. A regular file takes the result whole
/// or not at all.
GPUSORT_API Stats sort_files(const std::vector<std::string>& inputs, const std::string& output,
                             const Layout& layout, const Options& options = {});

/// Merges `inputs` that are each in order already, on the host and in one pass. Their order is not
/// checked, and no record is lost if it is wrong. It spills only if they outnumber the descriptors
/// or the buffers that the budget allows.
GPUSORT_API Stats merge_files(const std::vector<std::string>& inputs, const std::string& output,
                              const Layout& layout, const Options& options = {});

/// Returns what `sort_files` would do, and writes nothing. `Options::set_input_size` stands in for
/// the size of the inputs.
[[nodiscard]] GPUSORT_API Forecast forecast_files(const std::vector<std::string>& inputs,
                                                  const std::string& output, const Layout& layout,
                                                  const Options& options = {});

/// The same for `merge_files`.
[[nodiscard]] GPUSORT_API Forecast forecast_merge_files(const std::vector<std::string>& inputs,
                                                        const std::string& output,
                                                        const Layout& layout,
                                                        const Options& options = {});

/// For a program that is about to end on a signal, from a thread and not from a handler. Temporary
/// files have no names, but for moments and on file systems such as NFS. This removes those names,
/// and makes each sort wait for ever that would need another. It first lets the copy of a result
/// over an old output finish, if one is under way.
GPUSORT_API void abandon_temporary_files();

/// The first record that is out of order.
struct Disorder {
  std::uint64_t record = 0;         ///< Counted from 1, with the lines of a header.
  std::uint64_t offset = 0;         ///< Of its first byte in the file.
  std::optional<std::string> line;  ///< Its text without the terminator, if it is a line.
};

/// Checks in one pass that `input` is sorted. Under `Layout::unique`, equal keys are disorder too,
/// and under `Layout::count` each line has its count in front. A limit ends the check early.
[[nodiscard]] GPUSORT_API std::optional<Disorder> check_file(const std::string& input,
                                                             const Layout& layout,
                                                             const Options& options = {});

}  // namespace gpusort
