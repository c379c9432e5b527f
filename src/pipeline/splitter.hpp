#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "layout/extras.hpp"

namespace gpusort {

/// Finds where the files of a split output end, batch after batch. One thread at a time.
class Splitter {
 public:
  /// Neighbouring records that go into one file.
  struct Range {
    Position end;
    bool starts_file = false;
  };

  /// Each file has `header_bytes` in front of its records.
  Splitter(const SplitRule& rule, u64 header_bytes) : rule_(rule), header_bytes_(header_bytes) {}

  /// Returns the longest range that starts at `from`, which is the batch's first record or the end
  /// of the last range. It has at least one record.
  [[nodiscard]] Range next(Batch& batch, const Position& from);

 private:
  [[nodiscard]] bool follows_groups() const {
    return rule_.at_each_group || rule_.only_between_groups;
  }
  /// What the open file may still take.
  [[nodiscard]] u64 rows_left() const;
  [[nodiscard]] u64 bytes_left() const;
  /// Whether the open file takes the batch's first record.
  [[nodiscard]] bool takes_first(Batch& batch) const;
  [[nodiscard]] Position find_end(Batch& batch, const Position& from) const;

  const SplitRule rule_;
  const u64 header_bytes_;
  u64 rows_ = 0;  // `rows_` and `bytes_` are of the open file.
  u64 bytes_ = 0;
  std::vector<u8> last_group_;  // The key of the last batch's last group.
};

}  // namespace gpusort
