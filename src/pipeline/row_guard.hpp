#pragma once

#include <map>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "format/row_errors.hpp"
#include "gpusort/options.hpp"
#include "run/marks.hpp"

namespace gpusort {

/// Tracks which input and row each record of a batch comes from. It rejects bad records, and gives
/// a note for the first odd one.
class RowGuard {
 public:
  /// `origins` may grow, but must list each input before that input's bytes reach a batch. It stays
  /// empty if no record can be bad and no position is needed.
  RowGuard(const Schema& schema, const std::vector<Origin>& origins, Options::NoteCallback note)
      : schema_(schema), origins_(origins), note_(std::move(note)) {}

  /// Throws if `batch` has a bad value, or a row that runs on into the next input. The batch starts
  /// at `offset` among the bytes of all inputs, after `records_before` records.
  void check(Batch& batch, u64 offset, u64 records_before);

  /// Names, for messages, the input and row of the record after the first `records_before`. That
  /// record must be in the last batch or right after it.
  [[nodiscard]] std::string place(u64 records_before) const;

  /// As `place`, but returns a position to resume at. The record starts at `offset`.
  [[nodiscard]] InputMark mark(u64 offset, u64 records_before) const;

 private:
  /// The rows of the current input among the first `records_before` records, and before those.
  [[nodiscard]] u64 rows(u64 records_before) const {
    return first_row_ + records_before - first_record_;
  }
  void enter_next(u64 records_before);
  void check_values(Batch& batch, u32 end, u64 records_before);

  const Schema& schema_;
  const std::vector<Origin>& origins_;
  Options::NoteCallback note_;  // Empty once it was called.
  std::size_t entered_ = 0;
  u64 first_record_ = 0;          // The number of the current origin's first record.
  u64 first_row_ = 0;             // The rows of its input before that.
  std::map<u64, u64> left_rows_;  // The rows so far of each input that a jump has left.
};

}  // namespace gpusort
