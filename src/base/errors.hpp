// Ways to throw gpusort::Error.
#pragma once

#include <string>
#include <string_view>

#include "base/mention.hpp"
#include "gpusort/error.hpp"

namespace gpusort {

/// A failure of one file, so that a caller can tell which.
class FileError : public Error {
 public:
  /// The message starts with `name`, escaped.
  FileError(ErrorCode code, std::string_view name, const std::string& cause,
            const std::string& remedy = {});

  [[nodiscard]] std::string_view name() const { return name_.what(); }

 private:
  std::runtime_error name_;  // Unlike a string, this is copied without throwing.
};

/// Throws "NAME: cannot ACTION: REASON" for the `errno` value `number`, as a FileError.
/// `space_remedy` is added when the cause is a full disk.
[[noreturn]] void throw_system_error(int number, std::string_view name, std::string_view action,
                                     std::string_view space_remedy = {});

/// These two return the text of `failure` for use in another message.
[[nodiscard]] inline std::string message_of(const Error& failure) {
  return failure.message(mention);
}
[[nodiscard]] inline std::string cause_of(const Error& failure) { return failure.cause(mention); }

[[noreturn]] void throw_invalid_argument(const std::string& message);
[[noreturn]] void throw_cancelled();
/// Throws the error of a verification that has made this `finding`.
[[noreturn]] void fail_verification(const std::string& finding);
[[noreturn]] void throw_internal_error(std::string_view broken_promise);

/// Asserts an internal invariant, in every build. `promise` states it for the error message.
inline void expect(bool holds, const char* promise) {
  if (!holds) throw_internal_error(promise);
}

}  // namespace gpusort
