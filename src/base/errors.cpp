#include "base/errors.hpp"

#include <cerrno>
#include <system_error>

#include "gpusort/text.hpp"

namespace gpusort {

Error::Error(ErrorCode code, const std::string& message)
    : std::runtime_error(spell_out(message, spell_for_cpp)),
      code_(code),
      unspelled_(std::make_shared<const std::string>(message)),
      cause_size_(message.size()) {}

Error::Error(ErrorCode code, const std::string& cause, const std::string& remedy)
    : Error(code, remedy.empty() ? cause : cause + "; " + remedy) {
  cause_size_ = cause.size();
}

Setting Error::setting() const noexcept { return first_mention(*unspelled_); }

std::string Error::message(SettingSpeller spell) const { return spell_out(*unspelled_, spell); }

std::string Error::cause(SettingSpeller spell) const {
  return spell_out(std::string_view(*unspelled_).substr(0, cause_size_), spell);
}

FileError::FileError(ErrorCode code, std::string_view name, const std::string& cause,
                     const std::string& remedy)
    : Error(code, printable(name) + ": " + cause, remedy), name_(std::string(name)) {}

void throw_system_error(int number, std::string_view name, std::string_view action,
                        std::string_view space_remedy) {
  const std::string cause =
      "cannot " + std::string(action) + ": " + std::generic_category().message(number);
  if (number == EFBIG)
    throw FileError(ErrorCode::kNoSpace, name, cause, "raise the file size limit");
  if (number == ENOSPC || number == EDQUOT)
    throw FileError(ErrorCode::kNoSpace, name, cause, std::string(space_remedy));
  throw FileError(number == ENOMEM ? ErrorCode::kOutOfMemory : ErrorCode::kIo, name, cause);
}

void throw_invalid_argument(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

void throw_cancelled() { throw Error(ErrorCode::kCancelled, "the sort was cancelled"); }

void fail_verification(const std::string& finding) {
  throw Error(ErrorCode::kCorruption, "verification failed: " + finding,
              "unless inputs to merge were out of order, check the machine's memory");
}

void throw_internal_error(std::string_view broken_promise) {
  throw Error(ErrorCode::kInternal,
              "internal error, please report it: expected that " + std::string(broken_promise));
}

}  // namespace gpusort
