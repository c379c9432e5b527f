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
  for (passes_ = 1; !can_merge(session_.plan, runs_.size(), load_of(runs_).edges); ++passes_) {
    merge_pass();
  }
  if (passes_ > 1) session_.clock.end_phase("merge");
  result_bytes_ = load_of(runs_).total.bytes;
  merger_ = std::make_unique<RunMerger>(session_, *incoming_, runs_);
}

void Pipeline::merge_pass() {
  const MergeLoad all = load_of(runs_);
  Progress progress{Progress::Phase::kMerging, 0, all.total.bytes};
  Volume edges = all.edges;  // Of `merged` and `rest` together.
  std::vector<Run> merged;
  std::span<const Run> rest = runs_;
  while (rest.size() > 1 && !can_merge(session_.plan, merged.size() + rest.size(), edges)) {
    u64 count = 0;
    Volume group_edges;
    while (count < rest.size() &&
           can_merge(session_.plan, count + 1, group_edges + rest[count].largest_block)) {
      group_edges += rest[count++].largest_block;
    }
    merged.push_back(merge_into_run(rest.first(count), progress));
    rest = rest.subspan(count);
    edges = edges - group_edges + merged.back().largest_block;
  }
  merged.insert(merged.end(), rest.begin(), rest.end());
  runs_ = std::move(merged);
}

Run Pipeline::merge_into_run(std::span<const Run> runs, Progress& progress) {
  RunMerger merger(session_, *incoming_, runs);
  RunWriter writer(session_);
  while (Batch* batch = merger.next()) {
    writer.append(*batch);
    progress.bytes += batch->bytes();
    session_.progress(progress);
  }
  return writer.run();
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
}

}  // namespace gpusort
