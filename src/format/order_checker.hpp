#pragma once

#include <optional>
#include <utility>

#include "format/lines/counts.hpp"
#include "format/long_record.hpp"
#include "format/record_splitter.hpp"
#include "format/row_errors.hpp"
#include "keys/host_key.hpp"

namespace gpusort {

/// Checks on the host that a stream's records are in order. Where the schema drops duplicates,
/// equal keys are out of order too, and where it counts them, each line has its count in front.
class OrderChecker {
 public:
  /// `schema` must outlive it. `origin` is for messages.
  OrderChecker(const Schema& schema, Origin origin, u64 max_record_bytes)
      : schema_(schema),
        origin_(std::move(origin)),
        splitter_(schema.format, max_record_bytes),
        spec_(schema.key_spec()),
        trailer_size_(schema.format.trailer_size()),
        counted_(schema.duplicates == Duplicates::kCount),
        lowest_allowed_(schema.duplicates == Duplicates::kKeep ? 0 : 1) {}

  /// Takes the next piece of the stream, and calls `visit` with each record that is in order.
  /// Returns the first that is not, after which the checker is of no more use.
  template <class Visit>
  [[nodiscard]] std::optional<ByteView> feed(Bytes piece, Visit visit) {
    splitter_.feed(piece);
    while (const std::optional<ByteView> record = splitter_.next([&] { previous_.detach(); })) {
      if (!current_.assign(spec_, counted_ ? without_count(*record) : *record)) {
        throw_bad_value(schema_, *record, row_place(origin_.input, row()));
      }
      if (records_ > 0 && compare_keys(current_.view(), previous_.view()) < lowest_allowed_) {
        return record;
      }
      std::swap(current_, previous_);
      visit(*record);
      ++records_;
      bytes_ += record->size + trailer_size_;
    }
    return std::nullopt;
  }

  /// Throws if the stream has ended within quotes.
  void finish() const {
    if (splitter_.is_within_record())
      throw_unfinished_record(schema_, row_place(origin_.input, row() + 1));
  }

  /// For when `feed` has thrown RecordTooLong: reads on, and throws if an unclosed quote is why.
  void check_long_record(const NextPiece& next_piece) const {
    if (never_ends(schema_.format, splitter_.unfinished(), next_piece))
      throw_unfinished_record(schema_, row_place(origin_.input, row() + 1));
  }

  /// The number of the last record that it saw, from 1, with a header's and blank rows counted.
  [[nodiscard]] u64 row() const { return origin_.rows_before + splitter_.count(); }
  /// The key of the last record that was in order.
  [[nodiscard]] const KeyView& last_key() const { return previous_.view(); }
  /// The records that were in order, and their bytes.
  [[nodiscard]] u64 records() const { return records_; }
  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  const Schema& schema_;
  Origin origin_;
  RecordSplitter splitter_;
  KeySpec spec_;
  u32 trailer_size_;
  bool counted_;
  int lowest_allowed_;
  HostKey previous_;
  HostKey current_;
  u64 records_ = 0;
  u64 bytes_ = 0;
};

}  // namespace gpusort
