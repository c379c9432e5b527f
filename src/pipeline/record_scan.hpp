#pragma once

#include <optional>
#include <vector>

#include "format/record_meter.hpp"
#include "pipeline/worker.hpp"

namespace gpusort {

/// Checks on a backend that a stream's records are in order, and counts and hashes them. Where the
/// schema keeps one record of a group, a second is out of order too, and where it counts, each
/// record has its count in front. One thread at a time.
class RecordScan {
 public:
  /// The records before any fault.
  struct Totals {
    u64 rows = 0;
    u64 records = 0;  ///< The rows that are not blank.
    u64 bytes = 0;
    u64 hash = 0;  ///< See OrderedFront, as for `counted_lines`.
    u64 counted_lines = 0;
    u64 found_parts = 0;  ///< See Batch.
  };

  /// What is wrong with the record after the totals.
  enum class Fault { kDisorder, kBadValue, kTooLong };

  /// The number of leading bytes that `first_key` keeps.
  static constexpr u32 kFirstKeyBytes = 4 * kKiB;

  /// `rules` has a plan from `plan_scan`. What the arguments refer to must outlive the scan.
  RecordScan(Backend& backend, const BatchRules& rules);

  /// Takes the next bytes of the stream. They are checked once they fill a batch.
  void push(Bytes piece);
  /// Checks all whole records so far.
  void flush();

  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] std::optional<Fault> fault() const { return fault_; }
  /// The record that is out of order or has a bad value, without its terminator. `kReadSlack`
  /// bytes follow it.
  [[nodiscard]] Bytes faulty_record() const {
    return Bytes(faulty_record_).first(faulty_record_.size() - kReadSlack);
  }
  /// After `flush`: whether the stream so far ends within a record.
  [[nodiscard]] bool is_within_record() const { return filled_ > 0; }
  /// The record that is too long, as far as it was pushed.
  [[nodiscard]] const RecordMeter& long_record() const { return long_record_; }
  /// Whether more of the stream could change what is known of a fault.
  [[nodiscard]] bool wants_more() const {
    return !fault_ || (fault_ == Fault::kTooLong && !long_record_.is_settled());
  }

  [[nodiscard]] Bytes first_key() const { return first_key_; }
  [[nodiscard]] Bytes last_key() const { return last_key_; }

 private:
  /// Checks one batch from the load's bytes at `begin`, and returns its size.
  u64 check_batch(u64 begin);
  /// Whether the batch's first key, of `size`, may follow the last key of the batch before.
  [[nodiscard]] bool may_follow(Batch& batch, u32 size) const;
  void stop_at(Batch& batch, u32 record);
  void stop_at_long_record();

  const BatchRules rules_;
  Worker worker_;
  u64 filled_ = 0;
  u64 limit_;  // The size at which the load is full.
  Totals totals_;
  std::optional<Fault> fault_;
  std::vector<u8> faulty_record_;
  RecordMeter long_record_;
  std::vector<u8> first_key_;
  std::vector<u8> last_key_;
};

}  // namespace gpusort
