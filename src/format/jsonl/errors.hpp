// What to tell a user about a line of JSON. `place` is from `row_place`.
#pragma once

#include <string>

#include "format/schema.hpp"

namespace gpusort {

/// For a line that is not JSON, or whose key has a bad value.
[[noreturn]] void throw_bad_json(const Schema& schema, ByteView line, const std::string& place);

/// For a line that has an amount where the first lines had plain numbers.
[[nodiscard]] std::string describe_odd_json(const Schema& schema, ByteView line,
                                            const std::string& place);

}  // namespace gpusort
