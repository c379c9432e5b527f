#include "base/errors.hpp"

#include <cerrno>
#include <system_error>

#include "gpusort/text.hpp"

namespace gpusort {

void throw_system_error(int number, std::string_view name, std::string_view action,
                        std::string_view space_remedy) {
  std::string message = printable(name) + ": cannot " + std::string(action) + ": " +
                        std::generic_category().message(number);
  if (number == ENOSPC || number == EDQUOT || number == EFBIG) {
    const std::string_view remedy = number == EFBIG ? "raise the file size limit" : space_remedy;
    if (!remedy.empty()) message += "; " + std::string(remedy);
    throw Error(ErrorCode::kNoSpace, message);
  }
  throw Error(number == ENOMEM ? ErrorCode::kOutOfMemory : ErrorCode::kIo, message);
}

std::string cause_of(const Error& failure) {
  const std::string_view message = failure.what();
  return std::string(message.substr(0, message.find(';')));
}

void throw_invalid_argument(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

void throw_cancelled() { throw Error(ErrorCode::kCancelled, "the sort was cancelled"); }

void throw_internal_error(std::string_view broken_promise) {
  throw Error(ErrorCode::kInternal,
              "internal error, please report it: expected that " + std::string(broken_promise));
}

}  // namespace gpusort
