#include "format/long_record.hpp"

#include "format/record_meter.hpp"

namespace gpusort {

bool never_ends(const RecordFormat& format, std::span<const Bytes> start,
                const NextPiece& next_piece) {
  if (!format.has_quotes()) return false;
  RecordMeter row(format);
  for (const Bytes piece : start) {
    if (row.feed(piece)) return false;
  }
  for (Bytes piece; row.bytes() <= kMaxRecordBytes && !(piece = next_piece()).empty();) {
    if (row.feed(piece)) return false;
  }
  return row.is_within_quotes();
}

}  // namespace gpusort
