#include "format/record_ends.hpp"

#include <cstring>

namespace gpusort {

u64 whole_record_bytes(const RecordFormat& format, Bytes bytes) {
  if (format.is_fixed()) return round_down(bytes.size(), format.fixed_size);
  if (bytes.empty()) return 0;
  if (!format.has_quotes()) {
    const void* last = ::memrchr(bytes.data(), format.terminator, bytes.size());
    return last != nullptr ? static_cast<const u8*>(last) + 1 - bytes.data() : 0;
  }
  const QuoteScanner scanner{format, bytes.data()};
  Quoting state = Quoting::kOutside;
  u64 end = 0;
  for (u64 at = 0; at < bytes.size(); at += 64) {
    const u64 ends = scanner.row_ends(at, bytes.size(), state);
    if (ends != 0) end = at + 64 - leading_zeros(ends);
  }
  return end;
}

u64 RecordEnds::last_end(Bytes piece) {
  const u64 earlier = open_record_.bytes() - format_.trailer_size();
  if (!open_record_.feed(piece)) return 0;
  const u64 first_end = open_record_.bytes() - earlier;
  const u64 end = first_end + whole_record_bytes(format_, piece.subspan(first_end));
  open_record_ = RecordMeter(format_);
  open_record_.feed(piece.subspan(end));
  return end;
}

}  // namespace gpusort
