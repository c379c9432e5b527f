#pragma once

#include "format/request.hpp"
#include "format/schema.hpp"

namespace gpusort {

inline constexpr RecordFormat kJsonLines{.boundary = Boundary::kFilledLine, .quote = 0};

/// Returns the schema for the request's paths. The `first_lines` settle how strings spell numbers
/// and dates. `is_all` says that there are no other lines.
[[nodiscard]] Schema compile_paths(const FormatRequest& request, Bytes first_lines, bool is_all);

}  // namespace gpusort
