#include "pipeline/pipeline.hpp"

#include "base/errors.hpp"
#include "pipeline/run_writer.hpp"

namespace gpusort {

Pipeline::Pipeline(Session& session, Backend::Staging staging, const std::vector<Origin>& origins)
    : session_(session),
      staging_(staging),
      incoming_(session.make_ring(staging)),
      former_(std::make_unique<RunFormer>(session, origins)) {}

void Pipeline::finish() {
  only_batch_ = former_->finish();
  runs_ = std::move(former_->runs());
  records_in_ = former_->records();
  first_runs_ = runs_.size();
  former_.reset();
  session_.clock.end_phase("input");
  if (runs_.empty()) {
    result_bytes_ = only_batch_ ? only_batch_->bytes() : 0;
    return;
  }

  if (staging_ != Backend::Staging::kReadable) {  // Blocks are checked on the host.
    incoming_.reset();
    incoming_ = session_.make_ring(Backend::Staging::kReadable);
  }
  std::optional<MergeMark> begun;
  if (session_.folder != nullptr) {
    Manifest& manifest = session_.folder->manifest();
    manifest.records_in = records_in_;
    if (!manifest.input_has_ended) session_.checkpoint(Manifest::Step::kInputEnded);
    begun = manifest.merge;
  }
  passes_ = 1;
  if (begun && !begun->is_last) {
    Progress progress{Progress::Phase::kMerging};
    merge_into_run(*begun, progress);
    begun.reset();
  }
  for (; !begun && !can_merge(session_.plan, runs_.size(), load_of(runs_).edges); ++passes_)
    merge_pass();
  if (passes_ > 1) session_.clock.end_phase("merge");

  const MergeMark start = begun.value_or(MergeMark{.runs = runs_.size(), .is_last = true});
  result_bytes_ = load_of(runs_).total.bytes;
  records_out_ = start.records;
  merger_ = std::make_unique<RunMerger>(session_, *incoming_, runs_, start);
}

void Pipeline::merge_pass() {
  const MergeLoad all = load_of(runs_);
  Progress progress{Progress::Phase::kMerging, 0, all.total.bytes};
  Volume edges = all.edges;
  for (u64 first = 0; first + 1 < runs_.size() && !can_merge(session_.plan, runs_.size(), edges);
       ++first) {
    u64 count = 0;
    Volume group_edges;
    while (first + count < runs_.size() &&
           can_merge(session_.plan, count + 1, group_edges + runs_[first + count].largest_block)) {
      group_edges += runs_[first + count++].largest_block;
    }
    merge_into_run({.first_run = first, .runs = count}, progress);
    edges = edges - group_edges + runs_[first].largest_block;
  }
}

void Pipeline::merge_into_run(const MergeMark& start, Progress& progress) {
  RunMerger merger(session_, *incoming_, std::span(runs_).subspan(start.first_run, start.runs),
                   start);
  RunWriter writer(session_, start.run);
  while (Batch* batch = merger.next()) {
    writer.append(*batch);
    merger.mark().run = writer.run();
    if (session_.folder != nullptr) merger.checkpoint();
    progress.bytes += batch->bytes();
    session_.progress(progress);
  }
  replace_runs(runs_, merger.mark());
  if (session_.folder == nullptr) return;
  session_.folder->manifest().merge = merger.mark();
  session_.checkpoint(Manifest::Step::kMerged);
}

void Pipeline::checkpoint(u64 output_bytes, const OutputTally& tally) {
  if (!merger_) return;  // The only batch is sorted again.
  merger_->mark().output_bytes = output_bytes;
  merger_->mark().tally = tally;
  merger_->checkpoint();
}

Batch* Pipeline::pull() {
  Batch* batch = merger_                                   ? merger_->next()
                 : std::exchange(only_batch_pulled_, true) ? nullptr
                                                           : only_batch_.get();
  if (batch != nullptr) {
    records_out_ += batch->records();
  } else if (session_.rules.schema.keeps_all_records()) {
    expect(records_out_ == records_in_, "every record that went in came out");
  }
  return batch;
}

void Pipeline::report(Stats& stats) const {
  stats.records_in = records_in_;
  stats.records_out = records_out_;
  stats.runs = first_runs_;
  stats.merge_passes = passes_;
  stats.spill_bytes_written = session_.spill.bytes_written();
  stats.spill_bytes_read = session_.spill.bytes_read();
  stats.worker_batches.clear();
  for (const Worker& worker : session_.workers) stats.worker_batches.push_back(worker.batches());
}

}  // namespace gpusort
