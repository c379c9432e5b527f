// Which sort a resume folder or a work folder belongs to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/job.hpp"
#include "run/resume/manifest.hpp"

namespace gpusort {

/// Returns the identity of `request`, without a token. Throws if an input is not a file, with a
/// message that names the setting `folder`.
[[nodiscard]] SortIdentity identify(const FileRequest& request, Setting folder);

/// The layout with which `request`, whose identity is `wanted`, goes on with the sort that was
/// `found`. If release 0.1 began to write that output uncompressed, it stays so, with a note.
[[nodiscard]] Layout layout_as_begun(const SortIdentity& found, const SortIdentity& wanted,
                                     const FileRequest& request);

/// The numbers of the inputs that are the output too.
[[nodiscard]] std::vector<u64> inputs_in_place(const FileRequest& request);

/// The inputs that the sort itself has overwritten, because they are also its output.
struct Overwritten {
  std::vector<u64> inputs;
  std::optional<u64> copy_bytes;  ///< The result's size, if a copy of it may have been interrupted.
};

/// Says why `request` cannot go on with the sort that was `found`, if it cannot, and what to do.
[[nodiscard]] std::optional<std::string> objection(const SortIdentity& found,
                                                   const SortIdentity& wanted,
                                                   const FileRequest& request,
                                                   const Overwritten& overwritten,
                                                   const std::string& way_to_start_over);

}  // namespace gpusort
