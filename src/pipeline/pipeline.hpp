// An external sort, as push, finish and pull:
//
//   push ─▶ upload ring ─▶ load ─▶ batch: find records, encode keys, sort
//                                     │ the only batch ──────────────────────────┐
//                                     ▼                                          ▼
//  runs: GPU, host memory, then files ─ cut ─▶ window: merge ───────────────▶ pull
#pragma once

#include <memory>

#include "pipeline/run_former.hpp"
#include "pipeline/run_merger.hpp"
#include "run/slice.hpp"

namespace gpusort {

/// One thread at a time. After a call has thrown, it can only be destroyed.
class Pipeline {
 public:
  /// `staging` is for the ring into the backend, in both phases. The caller keeps `origins`
  /// up to date with those pieces, for messages.
  Pipeline(Session& session, Backend::Staging staging, const std::vector<Origin>& origins);

  /// The buffers to push in, until `finish`.
  [[nodiscard]] BufferRing& ring() { return *incoming_; }
  /// Where to push, until `finish`.
  [[nodiscard]] RunFormer& input() { return *former_; }

  /// Ends the input, and merges until one pass is left.
  void finish();

  /// The two halves of `finish`, for a cluster sort. `finish_as_runs` ends the input and returns
  /// all of it as runs, with their summaries. `finish_with` makes the result a slice of all tasks'
  /// runs.
  [[nodiscard]] std::vector<SharedRun> finish_as_runs();
  void finish_with(const Slice& slice);

  /// Returns the next batch of the result, which may be empty, or null after the last. The batch is
  /// valid until the next call.
  [[nodiscard]] Batch* pull();

  /// Records in the journal that everything pulled so far is durable, up to the mark `output`.
  void checkpoint(const OutputMark& output);

  /// After `finish`: the size of the result, or more where the merge may drop records.
  [[nodiscard]] u64 result_bytes() const { return result_bytes_; }

  /// Whether `result_bytes` is exactly what is left to pull, before the first `pull`.
  [[nodiscard]] bool is_size_exact() const;

  /// Fills in the counts of records, runs and passes.
  void report(Stats& stats) const;

 private:
  void end_input(bool wants_runs);
  /// Merges until one pass is left, going on from `begun`.
  void prepare_last_pass(std::optional<MergeMark> begun);
  /// Merges groups of a slice's runs into new runs, which hold no records outside the slice's cuts.
  void trim_pass(const Slice& slice);
  [[nodiscard]] bool is_one_pass_left();
  /// The ring to read runs through. No buffer may be in use.
  [[nodiscard]] BufferRing& ring_for_runs();
  /// Merges neighbouring runs, and stops as soon as all of them could merge at once.
  void merge_pass();
  /// Replaces the runs that `start` names by their merge.
  void merge_into_run(const MergeMark& start, Progress& progress);
  /// Merges `runs` into one, going on from `start`. Returns the final mark, which holds the new
  /// run.
  [[nodiscard]] MergeMark merge(std::span<Run> runs, const MergeMark& start, Progress& progress);

  Session& session_;
  Backend::Staging staging_;
  std::unique_ptr<BufferRing> incoming_;
  std::unique_ptr<RunFormer> former_;
  std::vector<Run> runs_;
  std::unique_ptr<Batch> only_batch_;
  bool only_batch_pulled_ = false;
  std::unique_ptr<RunMerger> merger_;
  std::optional<u64> records_in_;  // Unknown for a slice.
  u64 records_out_ = 0;
  u64 first_runs_ = 0;
  u64 passes_ = 0;
  u64 result_bytes_ = 0;
};

}  // namespace gpusort
