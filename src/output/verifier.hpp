#pragma once

#include <memory>

#include "io/sink.hpp"
#include "pipeline/record_scan.hpp"
#include "pipeline/resources.hpp"
#include "plan/scan_plan.hpp"
#include "run/marks.hpp"

namespace gpusort {

/// The first bytes of the first and the last key of some records.
struct KeyRange {
  static constexpr u32 kBytes = RecordScan::kFirstKeyBytes;

  std::vector<u8> first;
  std::vector<u8> last;
};

/// Checks a sort from outside: it takes the input and the output from the host, and sees nothing
/// between. It has a backend of its own. One thread may give it input while another gives it
/// output.
class Verifier {
 public:
  /// The output's first `header_bytes` are not records. `schema` must outlive it.
  Verifier(const Schema& schema, u64 header_bytes)
      : schema_(schema), keyless_{.format = schema.format}, header_bytes_(header_bytes) {}

  /// Must be called, with the plan of the work to verify, before it sees any bytes.
  void start(const Plan& plan, StageClock& clock);

  void see_input(Bytes piece);
  /// Counts the rest of the input, and frees its memory for the output.
  void end_input();
  /// For a caller that has counted the input's records and summed `hash_record` over them itself.
  void see_input(u64 records, u64 hash) {
    input_records_ += records;
    input_hash_ += hash;
  }

  /// Takes the output's pieces in order.
  void see_output(u64 offset, Bytes piece);
  /// Returns a sink that checks the order of all that passes through it to `target`.
  [[nodiscard]] std::unique_ptr<Sink> watch(std::unique_ptr<Sink> target, unsigned threads);

  /// For a resumable sort: `tally` sums up the output so far, and `resume` continues from such a
  /// tally after `records` records.
  [[nodiscard]] OutputTally tally();
  void resume(const OutputTally& tally, u64 records) {
    earlier_tally_ = tally;
    earlier_records_ = records;
    header_bytes_ = 0;
  }

  /// For a cluster sort: each task reports its `input_hash` or `key_range`, and the last step
  /// passes each slice to `see_slice`, in order.
  [[nodiscard]] u64 input_hash() const { return input_hash_; }
  [[nodiscard]] KeyRange key_range();
  void see_slice(const OutputTally& tally, u64 records, const KeyRange& keys);

  /// Throws unless the output's records, and those that were dropped, are the input's, and
  /// any counts add up.
  void conclude(u64 dropped_hash);

  /// Adds the verifier's memory to the peaks in `stats`.
  void report(Stats& stats) const;

 private:
  /// Checks all output so far, and returns its totals.
  RecordScan::Totals check_output();
  void throw_if_faulty() const;

  const Schema& schema_;
  const Schema keyless_;
  u64 header_bytes_;
  VerifierPlan plan_;
  MemoryMeter memory_;
  std::unique_ptr<Resources> resources_;
  std::unique_ptr<RecordScan> input_;
  std::unique_ptr<RecordScan> output_;
  u64 input_hash_ = 0;
  u64 input_records_ = 0;
  OutputTally earlier_tally_;  // Of the output of earlier attempts, or of the slices so far.
  u64 earlier_records_ = 0;
  std::vector<u8> last_key_;  // The last key of the slices so far.
};

}  // namespace gpusort
