#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "format/row_errors.hpp"
#include "run/marks.hpp"

namespace gpusort {

/// Follows records from batch to batch, to know their input and number, and to refuse a bad one.
class RowGuard {
 public:
  /// `origins` may grow, as long as it has each input before that one's bytes are in a batch.
  /// It stays empty if no record can be bad and no place is wanted.
  RowGuard(const Schema& schema, const std::vector<Origin>& origins)
      : schema_(schema), origins_(origins) {}

  /// Throws if `batch` has a bad value, or a row that runs on into the next input. It starts at
  /// `offset` among the bytes of all inputs, after `records_before` records.
  void check(Batch& batch, u64 offset, u64 records_before);

  /// The place of the record that follows `records_before`, in or right after the last batch.
  [[nodiscard]] std::string place(u64 records_before) const;

  /// The same as a place to resume at, for a record at `offset`.
  [[nodiscard]] InputMark mark(u64 offset, u64 records_before) const;

 private:
  void check_values(Batch& batch, u32 end, u64 records_before) const;

  const Schema& schema_;
  const std::vector<Origin>& origins_;
  std::size_t entered_ = 0;
  u64 first_record_ = 0;  // Of the input that was entered last.
};

}  // namespace gpusort
