// Which sort a resume folder or a work folder belongs to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpusort/layout.hpp"
#include "gpusort/options.hpp"
#include "run/manifest.hpp"

namespace gpusort {

/// What a sort of files was asked for.
struct FileJob {
  const std::vector<std::string>& inputs;
  const std::string& output;
  Layout layout;
  Options options;
};

/// With no token yet. Throws for an input that is no file, and blames `flag` for that.
[[nodiscard]] SortIdentity identify(const FileJob& job, const char* flag);

/// The numbers of the inputs that are the output too.
[[nodiscard]] std::vector<u64> inputs_in_place(const FileJob& job);

/// What a sort itself has done to its inputs, by changing the output.
struct Overwritten {
  std::vector<u64> inputs;
  std::optional<u64> copy_bytes;  ///< The result's size, if a copy of it may have been cut off.
};

/// Says why `job` cannot go on with the sort that was `found`, if it cannot, and what to do.
[[nodiscard]] std::optional<std::string> objection(const SortIdentity& found,
                                                   const SortIdentity& wanted, const FileJob& job,
                                                   const Overwritten& overwritten,
                                                   const std::string& way_to_start_over);

/// The name of the output while it grows.
[[nodiscard]] std::string partial_output_name(const SortIdentity& identity);

}  // namespace gpusort
