// Ways to throw gpusort::Error.
#pragma once

#include <string>
#include <string_view>

#include "gpusort/error.hpp"

namespace gpusort {

/// Throws "NAME: cannot ACTION: REASON" for the `errno` value `number`, with `name` escaped.
/// `space_remedy` is added when the cause is a full disk.
[[noreturn]] void throw_system_error(int number, std::string_view name, std::string_view action,
                                     std::string_view space_remedy = {});

/// Its message without the remedy.
[[nodiscard]] std::string cause_of(const Error& failure);

[[noreturn]] void throw_invalid_argument(const std::string& message);
[[noreturn]] void throw_cancelled();
[[noreturn]] void throw_internal_error(std::string_view broken_promise);

/// Checks a promise between parts of this library, in every build.
inline void expect(bool holds, const char* promise) {
  if (!holds) throw_internal_error(promise);
}

}  // namespace gpusort
