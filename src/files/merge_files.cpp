#include <algorithm>

#include "base/machine.hpp"
#include "base/mention.hpp"
#include "base/notes.hpp"
#include "gpusort/files.hpp"
#include "input/input_stream.hpp"
#include "job/budget.hpp"
#include "job/cpu_retry.hpp"
#include "job/forecast.hpp"
#include "job/job.hpp"
#include "job/loops.hpp"
#include "output/destination.hpp"
#include "pipeline/resources.hpp"
#include "pipeline/stream_merger.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// An input that waits for its pass, or the merge of some that an earlier pass has spilled.
struct Member {
  static constexpr std::size_t kSpilled = ~std::size_t{0};

  std::size_t input = kSpilled;
  SpilledBytes spilled;
};

Job merge_job(const FileRequest& request, Source& source, const Budget& budget) {
  const Options& options = request.options;
  Job job = writing_job(options, source, budget,
                        temp_folders(options, output_folder(request.output)), request.output);
  const bool suits_gpu = source.inputs().size() <= tuning::kMaxGpuStreams;
  set_passing_workload(job, source, suits_gpu ? tuning::kMergeEffort : 0);
  return job;
}

/// Chooses the backend as `prepare` does, and plans a merge for it.
StreamPlan prepare_merge(Job& job, const Source& source) {
  // Descriptors reserved for the output, the spill file, io_uring and publishing the output.
  constexpr u64 kOtherDescriptors = 6;
  const Budget budget = retry_on_cpu(job.options, [&] { return backend_budget(job); });
  const Inputs& inputs = source.inputs();
  const u64 spare = spare_descriptors(inputs.size() + kOtherDescriptors);
  const u64 descriptors = spare - std::min(spare, kOtherDescriptors) + inputs.open_count();
  return plan_streams(budget, job.workload, inputs.size(),
                      std::min(descriptors, inputs.max_at_once()), job.schema.groups.drops());
}

/// One attempt of `merge_files`.
class FileMerge {
 public:
  explicit FileMerge(const FileRequest& request)
      : options_(request.options),
        budget_(host_budget(options_)),
        source_(request.inputs, request.output, request.layout, options_, budget_,
                Opening::kAtOnce),
        job_(merge_job(request, source_, budget_)),
        io_(options_.io(), budget_.threads, clock_),
        destination_(request.output, job_.temp_dirs.front(), source_, options_, budget_, io_,
                     journal_),
        total_bytes_(source_.progress_total()) {
    members_.resize(source_.inputs().size());
    for (std::size_t i = 0; i < members_.size(); ++i) members_[i].input = i;
  }

  Stats run() {
    destination_.reserve();
    start();
    PacketLog log(job_.temp_dirs.front(), plan_.batches.piece_bytes);
    CursorPool cursors{source_.schema(), plan_, log};
    StreamMerger merger(merger_setup(cursors));
    clock_.end_phase("start");

    Stats stats;
    for (stats.merge_passes = 1; members_.size() > plan_.fan_in; ++stats.merge_passes)
      merge_pass(merger, cursors);
    if (stats.merge_passes > 1) clock_.end_phase("merge");
    StreamMerger::Cursors last = open(members_, cursors);  // The header may count their records.
    stats.bytes_out =
        write_all({destination_.sink(), *ring_, resources_->pool(), destination_.header()},
                  progress_to(options_), [&](OutputWriter& writer) {
                    merger.write(std::move(last), writer);
                    return false;
                  });
    report(merger, log, stats);
    if (stats.records_in > 0)
      note_absent_paths(source_.schema(), merger.totals().found_parts, notes_to(options_));
    destination_.commit(stats, merger.totals().dropped_hash);
    return stats;
  }

 private:
  void start() {
    plan_ = prepare_merge(job_, source_);
    const Plan& plan = plan_.batches;
    resources_ = std::make_unique<Resources>(plan, memory_, clock_);
    ring_ = std::make_unique<BufferRing>(
        resources_->backends().front()->make_staging(plan.ring_bytes, Backend::Staging::kReadable),
        plan.piece_bytes);
    destination_.follow(plan);
  }

  StreamMerger::Setup merger_setup(CursorPool& cursors) {
    StreamMerger::Setup setup{cursors, *resources_->backends().front(), resources_->pool(), *ring_};
    if (Verifier* verifier = destination_.verifier())
      setup.see_input = [verifier](Bytes records) { verifier->see_input(records); };
    setup.after_round = [this] {
      progress_to(options_)({Progress::Phase::kMerging, read_bytes_, total_bytes_});
    };
    setup.is_read_live = destination_.file().is_stream();
    return setup;
  }

  /// Merges neighbours, and stops as soon as all members could merge at once.
  void merge_pass(StreamMerger& merger, CursorPool& cursors) {
    u64 merged = 0;
    std::span<Member> rest = members_;
    while (rest.size() > 1 && merged + rest.size() > plan_.fan_in) {
      const u64 excess = merged + rest.size() - plan_.fan_in;
      const u64 count = std::min<u64>({plan_.fan_in, rest.size(), excess + 1});
      members_[merged++] = {.spilled = merger.spill(open(rest.first(count), cursors))};
      rest = rest.subspan(count);
    }
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(merged),
                   members_.end() - std::ssize(rest));
  }

  StreamMerger::Cursors open(std::span<Member> members, CursorPool& pool) {
    StreamMerger::Cursors cursors;
    for (Member& member : members) {
      cursors.push_back(member.input == Member::kSpilled
                            ? std::make_unique<MergeCursor>(pool, std::move(member.spilled))
                            : std::make_unique<MergeCursor>(
                                  pool, std::make_unique<InputStream>(source_, member.input, clock_,
                                                                      read_bytes_)));
    }
    source_.pass_on_notes();
    return cursors;
  }

  void report(const StreamMerger& merger, const PacketLog& log, Stats& stats) const {
    const StreamMerger::Totals& totals = merger.totals();
    resources_->report(stats);
    stats.io = io_.name();
    stats.records_in = totals.records_in;
    stats.records_out = totals.records_out;
    stats.runs = totals.spills;
    stats.merge_passes += totals.extra_passes;
    stats.worker_batches = {merger.batches()};
    stats.bytes_in = source_.inputs().stored_consumed(0, source_.inputs().size());
    stats.spill_bytes_written = stats.spill_bytes_read = log.file_bytes();
  }

  const Options& options_;
  StageClock clock_;
  const Budget budget_;
  Source source_;
  Job job_;
  Io io_;
  StreamPlan plan_;
  MemoryMeter memory_;
  std::unique_ptr<Resources> resources_;
  std::unique_ptr<BufferRing> ring_;
  Journal journal_;  // The base Journal records nothing.
  Destination destination_;
  std::vector<Member> members_;
  const std::optional<u64> total_bytes_;
  std::atomic<u64> read_bytes_ = 0;
};

}  // namespace

Stats merge_files(const std::vector<std::string>& inputs, const std::string& output,
                  const Layout& layout, const Options& options) {
  if (options.resume_dir())
    throw Error(ErrorCode::kInvalidArgument,
                "a merge forms no runs, and so cannot be resumed; leave out " +
                    mention(Setting::kResumeDir));
  ListedRequest listed({inputs, output, layout, options}, Use::kMerge);
  FileRequest& request = listed.get();
  return retry_on_cpu(
      request.options, [&] { return FileMerge(request).run(); },
      [&] { return can_repeat(request); });
}

Forecast forecast_merge_files(const std::vector<std::string>& inputs, const std::string& output,
                              const Layout& layout, const Options& options) {
  ListedRequest listed({inputs, output, layout, options}, Use::kMerge);
  const Budget budget = host_budget(options);
  Source source(listed.get().inputs, output, layout, options, budget, Opening::kAtOnce);
  Job job = merge_job(listed.get(), source, budget);
  const StreamPlan plan = prepare_merge(job, source);
  Forecast forecast = forecast_of(source, job, plan.batches);
  forecast.output_compressor = output_compressor(source, output, plan.batches);
  forecast.host_bytes =
      std::min(plan.host_bytes() + plan.batches.budget.lent_bytes, budget.host_bytes);
  forecast.input_bytes = options.input_size() ? options.input_size() : source.record_bytes();
  forecast.merge_passes = plan.passes(source.inputs().size());
  forecast.temp_bytes =
      forecast.input_bytes.value_or(0) * std::min<u64>(forecast.merge_passes - 1, 2);
  return forecast;
}

}  // namespace gpusort
