// What the start of an input tells about the whole.
#pragma once

#include <functional>

#include "format/schema.hpp"
#include "plan/volume.hpp"

namespace gpusort {

/// How much of an input is looked at.
inline constexpr u64 kProbeBytes = 64 * kKiB;

/// Whether `head` has 64 bytes or more, over 5% control bytes other than white space, and a NUL or
/// invalid UTF-8.
[[nodiscard]] bool looks_binary(Bytes head);

/// Calls `visit` with the content of each whole record in `head`.
void for_each_record(const RecordFormat& format, Bytes head,
                     const std::function<void(ByteView)>& visit);

/// Returns the volume of the whole records in `head`, or a guess if it has none. A plan takes its
/// proportions from this; a sample that misleads costs time, never correctness.
[[nodiscard]] Volume sample_records(const Schema& schema, Bytes head);

}  // namespace gpusort
