// The settings that messages name. Each front end spells them in its own way: the program says
// "-S 24M" where C++ says "set_memory(24M)".
#pragma once

#include <string>
#include <string_view>

#include "gpusort/export.h"

namespace gpusort {

enum class Setting {
  kNone,
  // Of Options.
  kMemory,
  kGpuMemory,
  kBackend,
  kDevices,
  kIo,
  kTempDir,
  kResumeDir,
  kVerify,
  // Arguments of a call.
  kOutput,
  kWorkDir,
  kStep,  ///< Its value is "runs" or "merge".
  kPart,
  // Of a Layout.
  kFormat,  ///< Its value is a word such as "lines".
  kRecordSize,
  kArrayType,
  kKey,
  kLineKey,  ///< Its value is the letter of an order, such as "n".
  kSeparator,
  kDecimalMark,
  kHeaderBytes,
  kHeaderLines,
  kHeaderPrefix,
  kInputCompression,
  kVerbatim,
  kCount,
  kLimit,
  kCompressionLevel,
  kQuote,  ///< Its only value is "none".
  kEscape,
  kNull,
  kDateFormat,
  kList,
  kPreset,
  kReverse,
  kUnique,
  kGroupKeys,
  kPerGroup,
  kKeepLast,
  kShuffle,
  kArgsort,
  kSplitRows,
  kSplitSize,
  kSplitGroups,
  kRowGroupSize,
  kOutputCompression,
};

/// Returns how a message names `setting`, or how it says to set it to a non-empty `value`.
using SettingSpeller = std::string (*)(Setting setting, std::string_view value);

/// The spelling of the C++ API, and the default.
[[nodiscard]] GPUSORT_API std::string spell_for_cpp(Setting setting, std::string_view value);

}  // namespace gpusort
