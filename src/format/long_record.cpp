#include "format/long_record.hpp"

#include "format/record_meter.hpp"

namespace gpusort {

bool never_ends(const RecordFormat& format, const NextPiece& next_piece) {
  RecordMeter row(format);
  for (Bytes piece; !row.is_settled() && !(piece = next_piece()).empty();) row.feed(piece);
  return row.has_unclosed_quote();
}

}  // namespace gpusort
