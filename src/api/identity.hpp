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

/// Says how the sort that was `found` differs from that of `job`, if it does, in words that a way
/// to start over can follow. If it `has_changed_output`, an input that is the output may differ.
[[nodiscard]] std::optional<std::string> difference(const SortIdentity& found,
                                                    const SortIdentity& wanted, const FileJob& job,
                                                    bool has_changed_output);

/// The name of the output while it grows.
[[nodiscard]] std::string partial_output_name(const SortIdentity& identity);

}  // namespace gpusort
