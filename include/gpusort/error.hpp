#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "gpusort/export.h"
#include "gpusort/setting.hpp"

namespace gpusort {

enum class ErrorCode {
  kInvalidArgument = 1,  ///< A layout or an option makes no sense.
  kBadInput,             ///< The input does not have the layout it was said to have.
  kIo,                   ///< A file could not be opened, read or written.
  kNoSpace,              ///< A disk, a quota or a file size limit is used up.
  kOutOfMemory,          ///< The memory budget, or the machine, is too small for this input.
  kGpu,                  ///< A GPU was asked for and is missing, or it failed.
  kCorruption,           ///< A checksum or a verification failed.
  kInternal,             ///< A fault in this library.
  kCancelled,            ///< Sorter::cancel was called, or a cancel flag was set.
  kWrongOrder,           ///< A call came when the Sorter was not ready for it.
};

/// Every failure of the library. `what()` is one line: the file and place, the cause, the remedy.
class GPUSORT_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message);
  /// The message is `cause`, "; " and `remedy`.
  Error(ErrorCode code, const std::string& cause, const std::string& remedy);

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }
  /// The first setting that the message names. If changing a setting can help, it is this one.
  [[nodiscard]] Setting setting() const noexcept;

  /// `what()`, with its settings spelled for another front end.
  [[nodiscard]] std::string message(SettingSpeller spell) const;
  /// `message(spell)` without the remedy, if the constructor was given that separately.
  [[nodiscard]] std::string cause(SettingSpeller spell = spell_for_cpp) const;

 private:
  ErrorCode code_;
  std::shared_ptr<const std::string> unspelled_;  // Shared, so that copying cannot throw.
  std::size_t cause_size_;
};

}  // namespace gpusort
