#pragma once

#include <memory>

#include "format/order_checker.hpp"
#include "io/sink.hpp"
#include "run/marks.hpp"

namespace gpusort {

/// The first bytes of the first and the last key of some records.
struct KeyRange {
  static constexpr u32 kBytes = 4 * kKiB;

  std::vector<u8> first;
  std::vector<u8> last;
};

/// Checks a sort from outside: it sees the input and the output on the host, and nothing between.
class Verifier {
 public:
  /// The output's first `header_bytes` are not records.
  Verifier(const Schema& schema, u64 header_bytes)
      : schema_(schema),
        input_(schema.format),
        output_(schema, {"the output"}, kMaxRecordBytes),
        header_bytes_(header_bytes) {}

  /// The memory, out of `host_bytes`, to hold two records and their keys at the largest size that a
  /// sort can merge.
  [[nodiscard]] static u64 memory_bytes(const Schema& schema, u64 host_bytes) {
    return std::min(host_bytes / 8 * 3, 4 * schema.format.longest_record());
  }

  void see_input(Bytes piece);
  /// For a caller that has counted the input's records and summed `hash_record` over them itself.
  void see_input(u64 records, u64 hash) {
    input_records_ += records;
    input_hash_ += hash;
  }

  /// Takes the output's pieces in order.
  void see_output(u64 offset, Bytes piece);
  /// Returns a sink that checks the order of all that passes through it to `target`.
  [[nodiscard]] std::unique_ptr<Sink> watch(std::unique_ptr<Sink> target);

  /// For a resumable sort: `tally` sums up the output so far, and `resume` continues from such a
  /// tally after `records` records.
  [[nodiscard]] const OutputTally& tally() const { return tally_; }
  void resume(const OutputTally& tally, u64 records) {
    tally_ = tally;
    earlier_records_ = records;
    header_bytes_ = 0;
  }

  /// For a cluster sort: each task reports its `input_hash` or `key_range`, and the last step
  /// passes each slice to `see_slice`, in order.
  [[nodiscard]] u64 input_hash() const { return input_hash_; }
  [[nodiscard]] KeyRange key_range() const;
  void see_slice(const OutputTally& tally, u64 records, const KeyRange& keys);

  /// Throws unless the output's records, and those that were dropped, are the input's, and
  /// any counts add up.
  void conclude(u64 dropped_hash) const;

 private:
  const Schema& schema_;
  RecordSplitter input_;
  OrderChecker output_;
  u64 header_bytes_;
  u64 input_hash_ = 0;
  u64 input_records_ = 0;
  OutputTally tally_;
  u64 earlier_records_ = 0;
  std::vector<u8> first_key_;
  std::vector<u8> last_key_;  // The last key of the slices so far.
};

}  // namespace gpusort
