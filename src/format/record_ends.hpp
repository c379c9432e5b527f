// Where a stream can be cut between records, found on the host without visiting each record.
#pragma once

#include "format/record_meter.hpp"

namespace gpusort {

/// Returns the size of the whole records at the front of `bytes`, which start with a record.
/// `kReadSlack` bytes must follow them. Not for key-value records.
[[nodiscard]] u64 whole_record_bytes(const RecordFormat& format, Bytes bytes);

/// As `whole_record_bytes`, for the pieces of a stream, which may end anywhere.
class RecordEnds {
 public:
  explicit RecordEnds(const RecordFormat& format) : format_(format), open_record_(format) {}

  /// Takes the next piece. Returns where the last record that ends in it does, or 0 if none does.
  [[nodiscard]] u64 last_end(Bytes piece);

 private:
  RecordFormat format_;
  RecordMeter open_record_;
};

}  // namespace gpusort
