#include "pipeline/pipeline.hpp"

#include "base/errors.hpp"
#include "pipeline/run_writer.hpp"

namespace gpusort {

Pipeline::Pipeline(Session& session, Backend::Staging staging, const std::vector<Origin>& origins)
    : session_(session),
      staging_(staging),
      incoming_(session.make_ring(staging)),
      former_(std::make_unique<RunFormer>(session, *incoming_, origins)) {}

void Pipeline::end_input(bool wants_runs) {
  only_batch_ = former_->finish(wants_runs);
  runs_ = std::move(former_->runs());
  records_in_ = former_->records();
  first_runs_ = runs_.size();
  former_.reset();
  session_.clock.end_phase("input");
}

std::vector<SharedRun> Pipeline::finish_as_runs() {
  end_input(/*wants_runs=*/true);
  std::vector<SharedRun> shared;
  shared.reserve(runs_.size());
  for (const Run& run : runs_) shared.push_back({run, write_summary(session_.index, run)});
  session_.spill.flush();
  session_.index.flush();
  return shared;
}

void Pipeline::finish_with(const Slice& slice) {
  former_.reset();
  first_runs_ = slice.runs.size();
  runs_ = slice.runs;
  if (!is_one_pass_left()) trim_pass(slice);
  if (!runs_.empty()) prepare_last_pass(std::nullopt);
}

void Pipeline::finish() {
  end_input(/*wants_runs=*/false);
  if (runs_.empty()) {
    result_bytes_ = only_batch_ ? only_batch_->bytes() : 0;
    return;
  }

  session_.journal.record_input_end(session_.storage(), records_in_.value_or(0));
  prepare_last_pass(session_.journal.recover().merge);
}

BufferRing& Pipeline::ring_for_runs() {
  if (staging_ != Backend::Staging::kReadable && session_.packing.may_need_host()) {
    staging_ = Backend::Staging::kReadable;
    incoming_.reset();
    incoming_ = session_.make_ring(staging_);
  }
  return *incoming_;
}

bool Pipeline::is_size_exact() const {
  return records_in_ && records_out_ == 0 && session_.rules.schema.keeps_all_bytes();
}

void Pipeline::prepare_last_pass(std::optional<MergeMark> begun) {
  ++passes_;
  if (begun && !begun->is_last) {
    Progress progress{Progress::Phase::kMerging};
    merge_into_run(*begun, progress);
    begun.reset();
  }
  for (; !begun && !is_one_pass_left(); ++passes_) merge_pass();
  if (passes_ > 1) session_.clock.end_phase("merge");

  const MergeMark start = begun.value_or(MergeMark{.runs = runs_.size(), .is_last = true});
  const Volume total = totals_of(runs_).total;
  result_bytes_ = session_.rules.schema.output_bytes(total.records, total.bytes);
  records_out_ = start.records;
  merger_ = std::make_unique<RunMerger>(session_, ring_for_runs(), runs_, start);
}

bool Pipeline::is_one_pass_left() { return can_merge(session_.plan, survey(session_, runs_)); }

void Pipeline::trim_pass(const Slice& slice) {
  ++passes_;
  Progress progress{Progress::Phase::kMerging, 0, totals_of(slice.runs).total.bytes};
  RunTotals guides{slice.guides.size()};
  for (const Slice::Guide& guide : slice.guides) guides.edges += guide.block.largest_block;
  std::vector<Run> excerpts = std::exchange(runs_, {});
  for (u64 first = 0, count = 0; first < excerpts.size(); first += count) {
    count = std::max<u64>(fan_in(session_, std::span(excerpts).subspan(first), guides), 1);
    std::vector<Run> group = slice.group(first, count);
    const Run run = merge(group, {}, progress).run;
    if (run.blocks > 0) runs_.push_back(run);
  }
}

void Pipeline::merge_pass() {
  Progress progress{Progress::Phase::kMerging, 0, totals_of(runs_).total.bytes};
  for (u64 first = 0; first + 1 < runs_.size() && !is_one_pass_left(); ++first) {
    const u64 count = fan_in(session_, std::span(runs_).subspan(first));
    merge_into_run({.first_run = first, .runs = count}, progress);
  }
}

void Pipeline::merge_into_run(const MergeMark& start, Progress& progress) {
  const MergeMark end =
      merge(std::span(runs_).subspan(start.first_run, start.runs), start, progress);
  replace_runs(runs_, end);
  session_.journal.record_merge(session_.storage(), end);
}

MergeMark Pipeline::merge(std::span<Run> runs, const MergeMark& start, Progress& progress) {
  RunMerger merger(session_, ring_for_runs(), runs, start);
  RunWriter writer(session_, start.run);
  while (Batch* batch = merger.next()) {
    writer.append(*batch, merger.worker());
    merger.mark().run = writer.run();
    merger.checkpoint();
    progress.bytes += batch->bytes();
    session_.progress(progress);
  }
  return merger.mark();
}

void Pipeline::checkpoint(const OutputMark& output) {
  if (!merger_) return;  // A resumed sort of a single batch starts over.
  merger_->mark().output = output;
  merger_->checkpoint();
}

Batch* Pipeline::pull() {
  Batch* batch = merger_                                   ? merger_->next()
                 : std::exchange(only_batch_pulled_, true) ? nullptr
                                                           : only_batch_.get();
  if (batch != nullptr) {
    records_out_ += batch->records();
  } else if (records_in_ && session_.rules.schema.keeps_all_records()) {
    expect(records_out_ == records_in_, "every record that went in came out");
  }
  return batch;
}

void Pipeline::report(Stats& stats) const {
  stats.records_in = records_in_.value_or(0);
  stats.records_out = records_out_;
  stats.runs = first_runs_;
  stats.merge_passes = passes_;
  stats.spill_bytes_written = session_.spill.bytes_written();
  stats.spill_bytes_read = session_.spill.bytes_read();
  stats.gpu_run_bytes = session_.gpu_tier.bytes();
  stats.staging = staging_ == Backend::Staging::kUploadOnly ? "write-combined" : "plain";
  stats.run_codec = session_.packing.main_codec();
  stats.worker_batches.clear();
  for (const Worker& worker : session_.workers) stats.worker_batches.push_back(worker.batches());
}

}  // namespace gpusort
