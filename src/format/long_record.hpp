// Telling a record that is too long for the budget from one that never ends.
#pragma once

#include <functional>

#include "format/schema.hpp"

namespace gpusort {

/// Returns the next piece of a stream, or an empty one at the end. It lasts until the next call.
using NextPiece = std::function<Bytes()>;

/// Reads on to the end of a row, and holds none of it.
/// Returns whether a quote is still open at the stream's end, or past the longest possible record.
[[nodiscard]] bool never_ends(const RecordFormat& format, const NextPiece& next_piece);

}  // namespace gpusort
