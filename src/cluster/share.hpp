// Sharing the inputs out among the tasks that form runs.
#pragma once

#include "gpusort/cluster.hpp"
#include "input/source.hpp"
#include "run/resume/file_stamp.hpp"

namespace gpusort {

/// Cuts the stored bytes of all inputs, whose `stamps` give their sizes, into equal ranges. A
/// record belongs to the range of its first byte. An input that cannot be split belongs whole to
/// the range that holds its middle byte.
[[nodiscard]] Share share_of(ClusterSort::Part part, Source& source,
                             const std::vector<std::string>& inputs,
                             const std::vector<FileStamp>& stamps);

/// Returns a note if whole inputs make the source's share so much larger than the others that it
/// matters.
[[nodiscard]] std::optional<std::string> note_on_uneven(const Source& source, u64 parts);

}  // namespace gpusort
