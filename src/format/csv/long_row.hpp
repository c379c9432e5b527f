// Telling a row of CSV that is too long for the budget from a quote that is never closed.
#pragma once

#include <functional>
#include <span>

#include "format/schema.hpp"

namespace gpusort {

/// Returns the next piece of a stream, or an empty one at the end. It lasts until the next call.
using NextPiece = std::function<Bytes()>;

/// Reads on to the end of the row that begins with the pieces `start`, and holds none of it.
/// Returns whether a quote is still open at the stream's end, or past the longest possible record.
[[nodiscard]] bool has_unclosed_quote(const RecordFormat& format, std::span<const Bytes> start,
                                      const NextPiece& next_piece);

}  // namespace gpusort
