#pragma once

#include <functional>
#include <string>

#include "format/request.hpp"
#include "format/schema.hpp"

namespace gpusort {

inline constexpr RecordFormat kJsonLines{.boundary = Boundary::kFilledLine, .quote = 0};

/// Returns the schema for the request's paths. The `first_lines` settle how strings spell numbers
/// and dates. `is_all` says that there are no other lines. `note` is told of strings that may not
/// sort as their owner expects.
[[nodiscard]] Schema compile_paths(const FormatRequest& request, Bytes first_lines, bool is_all,
                                   const std::function<void(const std::string&)>& note = {});

}  // namespace gpusort
