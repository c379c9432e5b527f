#include "files/file_sort.hpp"

#include "job/budget.hpp"
#include "job/execution.hpp"
#include "job/first_release.hpp"
#include "job/forecast.hpp"
#include "job/space_check.hpp"
#include "output/destination.hpp"
#include "output/split_destination.hpp"

namespace gpusort {
namespace {

/// Where the result's data will lie, unless it is a stream.
std::optional<std::string> result_folder(const FileRequest& request) {
  const std::optional<NamePattern> names = split_names_of(request);
  return names ? names->existing_folder() : output_folder(request.output);
}

/// The job of a sort, without its workload.
Job sort_job(const FileRequest& request, const Source& source, const Budget& budget) {
  return writing_job(request.options, source, budget,
                     temp_folders(request.options, result_folder(request)), request.output);
}

void check_room(const SpaceCheck& space, const Destination& whole) {
  space.check_output(whole.file());
}

void check_room(const SpaceCheck& space, const SplitDestination& split) {
  space.check_output(split.draft_folder().value_or("."));
}

/// These two write the result of a pipeline that has finished, and return its size.
u64 write_result(Execution& execution, Destination& whole) {
  return execution.write_to(whole.sink(), whole.header(), [&](OutputWriter& writer) {
    if (whole.takes_checkpoints()) execution.pipeline().checkpoint(whole.sync(writer.flush()));
  });
}

u64 write_result(Execution& execution, SplitDestination& split) {
  return split.write(execution.session(), execution.pipeline());
}

/// `Output` is Destination or SplitDestination.
template <class Output>
class FileSort {
 public:
  FileSort(const FileRequest& request, Journal& journal)
      : request_(request),
        options_(request.options),
        journal_(journal),
        earlier_(journal.recover()),
        budget_(host_budget(options_)),
        source_(request.inputs, request.output, request.layout, options_, budget_),
        job_(sort_job(request, source_, budget_)),
        io_(options_.io(), budget_.threads, clock_),
        destination_(request.output, job_.temp_dirs.front(), source_, options_, budget_, io_,
                     journal),
        reader_(source_, io_, budget_.run_size, host_memory_) {}

  Stats run() {
    start();
    read_input();
    return write_output();
  }

 private:
  [[nodiscard]] bool is_resumed() const { return !earlier_.runs.empty(); }

  void start() {
    const Workload workload = source_.measure();
    if (!journal_.has_findings(findings_of_first_release(source_)) ||
        !has_keys_of_first_release(request_, budget_))
      journal_.check_findings(source_.findings());
    if (is_resumed()) {
      const InputMark end{.input = source_.inputs().size()};
      source_.narrow({.begin = earlier_.input_has_ended ? end : earlier_.input});
    }
    // A sort that is resumed has part of its space already.
    const u64 bytes = is_resumed() ? 0 : source_.expected_bytes();
    const std::optional<std::string> folder = destination_.draft_folder();
    set_workload(job_, source_, workload, bytes, folder);

    const SpaceCheck space(source_, workload, request_.output, options_, bytes);
    check_room(space, destination_);
    // On a tmpfs, reserving takes longer than starting CUDA and reading, so it starts first. Runs
    // beside the output may need that space, and free theirs only as the output grows.
    destination_.expect(workload.sample);
    destination_.reserve_unless_beside(job_.temp_dirs);

    execution_ =
        Execution::start(job_, {io_, host_memory_, journal_, reader_.origins(), &reader_},
                         [&](Plan& plan) { space.check_spill(plan, job_.temp_dirs, folder); });
    destination_.follow(execution_->plan());
    const Plan& plan = execution_->plan();
    if (plan.expects_one_batch() || (plan.on_gpu() && !plan.expects_disk)) destination_.reserve();
  }

  void read_input() {
    Verifier* verifier = destination_.verifier();
    if (verifier != nullptr && is_resumed()) show_all_input_to(*std::exchange(verifier, nullptr));
    execution_->push_all(first_progress(), verifier);
    execution_->pipeline().finish();
  }

  [[nodiscard]] Progress first_progress() const {
    constexpr auto kReading = Progress::Phase::kReading;
    if (source_.counts_stored_bytes()) {
      const Inputs& inputs = source_.inputs();
      return {kReading, source_.stored_before(source_.share().begin),
              inputs.stored_bytes(0, inputs.size())};
    }
    const Workload& workload = job_.workload;
    const Volume done = totals_of(earlier_.runs).total;
    return {kReading, done.bytes - done.records * source_.schema().tag_bytes(),
            workload.size_is_certain ? workload.input_bytes : options_.input_size()};
  }

  /// The verifier of a resumed sort has not seen the input of the earlier runs, so this reads all
  /// input once more for it.
  void show_all_input_to(Verifier& verifier) {
    const Options quiet;
    Source source(request_.inputs, request_.output, request_.layout, quiet, budget_);
    SourceReader reader(source, io_, kUnlimited);
    read_all(reader, *execution_->session().outgoing, {}, quiet.progress_callback(),
             [&](Lease piece) {
               verifier.see_input(piece.data());
               return true;
             });
    verifier.end_input();
  }

  Stats write_output() {
    Stats stats;
    stats.bytes_out = write_result(*execution_, destination_);
    stats.bytes_in = source_.stored_consumed();
    execution_->report(stats);
    destination_.commit(stats, execution_->session().dropped_hash);
    return stats;
  }

  const FileRequest& request_;
  const Options& options_;
  Journal& journal_;
  const Checkpoint earlier_;
  StageClock clock_;
  const Budget budget_;
  Source source_;
  Job job_;
  Io io_;
  MemoryMeter host_memory_;
  std::unique_ptr<Execution> execution_;
  // `destination_` and `reader_` are declared last, as they may hold leases of the rings.
  Output destination_;
  HeadStart reader_;
};

}  // namespace

Stats attempt_sort(const FileRequest& request, Journal& journal) {
  return split_names_of(request) ? FileSort<SplitDestination>(request, journal).run()
                                 : FileSort<Destination>(request, journal).run();
}

Forecast forecast_sort(const FileRequest& request) {
  const Budget budget = host_budget(request.options);
  Source source(request.inputs, request.output, request.layout, request.options, budget);
  Job job = sort_job(request, source, budget);
  const Workload workload = workload_to_forecast(source, request.options);
  set_workload(job, source, workload,
               request.options.input_size().value_or(source.expected_bytes()),
               result_folder(request));
  const Plan plan = plan_to_forecast(job);

  Forecast forecast = forecast_of(source, job, plan);
  forecast.output_compressor = output_compressor(source, request.output, plan);
  if (!workload.input_bytes) return forecast;
  add_merge(forecast, forecast_merge(plan, workload.sample, *workload.input_bytes));
  const u64 run_bytes = forecast.runs > 0 ? *workload.input_bytes : 0;
  const u64 in_memory = std::min(run_bytes, plan.run_memory_bytes());
  forecast.gpu_run_bytes = std::min(run_bytes, plan.run_memory_bytes() - plan.tier_bytes);
  forecast.run_memory_bytes = in_memory - forecast.gpu_run_bytes;
  forecast.temp_bytes = run_bytes - in_memory;
  return forecast;
}

}  // namespace gpusort
