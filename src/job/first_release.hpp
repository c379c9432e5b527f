// Whether runs that release 0.1 has stored can be merged under today's rules for keys.
#pragma once

#include <vector>

#include "job/job.hpp"

namespace gpusort {

/// The findings that release 0.1 has stored for these inputs, if it read them as `source` does.
[[nodiscard]] std::vector<u8> findings_of_first_release(const Source& source);

/// Whether release 0.1, with those findings, made the same key of every record. It may read all the
/// inputs, on one thread.
[[nodiscard]] bool has_keys_of_first_release(const FileRequest& request, const Budget& budget);

}  // namespace gpusort
