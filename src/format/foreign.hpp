// Recognising the formats that we do not sort, and that a sort would scramble.
#pragma once

#include "base/types.hpp"

namespace gpusort {

/// How much of an input `foreign_format` looks at.
inline constexpr u64 kSignatureBytes = 4 * kKiB;

/// Returns the format's name, such as "a tar archive", for an input that starts with `head`.
/// Returns null for all else, also for text that merely starts like a signature.
[[nodiscard]] const char* foreign_format(Bytes head);
/// As `foreign_format`, but knows only Parquet and Arrow files. Those can be sorted, but not
/// together with other inputs.
[[nodiscard]] const char* table_format(Bytes head);

}  // namespace gpusort
