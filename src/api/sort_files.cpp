#include "api/destination.hpp"
#include "api/head_start.hpp"
#include "api/resources.hpp"
#include "api/source.hpp"
#include "base/machine.hpp"
#include "gpusort/files.hpp"
#include "pipeline/output_writer.hpp"
#include "pipeline/pipeline.hpp"

namespace gpusort {
namespace {

/// One call of `sort_files`.
class FileSort {
 public:
  FileSort(const std::vector<std::string>& inputs, const std::string& output, const Layout& layout,
           const Options& options)
      : options_(options),
        budget_(host_budget(options)),
        temp_dirs_(temp_folders(options, output_folder(output))),
        source_(inputs, output, layout, options, budget_),
        io_(options.io(), budget_.threads, clock_),
        destination_(output, temp_dirs_.front(), source_, options, budget_, io_),
        reader_(source_, io_, budget_.run_size, host_memory_) {
    budget_ = budget_beside_files(budget_, source_, output, options);
  }

  Stats run() {
    start();
    read_input();
    write_output();
    clock_.report(stats_);
    return stats_;
  }

 private:
  void start() {
    workload_ = source_.measure();
    budget_.held_bytes = source_.held_bytes();
    // On a tmpfs, reserving takes longer than starting CUDA and reading, so it goes first. But
    // runs on the output's file system give their space back only as the output grows.
    if (!destination_.shares_space_with(temp_dirs_)) destination_.reserve();
    if (wants_gpu(options_, budget_, workload_) && machine_has_gpu() && workload_.is_slow_to_read) {
      reader_.read_while_gpu_starts(budget_);
    }
    plan_ = choose_plan(options_, budget_, workload_, reader_.held_bytes());
    if (plan_.expects_one_batch()) destination_.reserve();

    resources_ = std::make_unique<Resources>(plan_, host_memory_, clock_);
    session_ = std::make_unique<Session>(BatchRules{source_.schema(), plan_, options_.verify()},
                                         resources_->backend(), resources_->pool(), io_,
                                         host_memory_, temp_dirs_, options_.progress_callback());
    pipeline_ = std::make_unique<Pipeline>(*session_, input_staging(), reader_.origins());
    clock_.end_phase("start");
  }

  [[nodiscard]] Backend::Staging input_staging() const {
    const bool is_plain = options_.verify() || source_.inputs().decoder_bytes() > 0 ||
                          options_.staging() != StagingChoice::kWriteCombined;
    return is_plain ? Backend::Staging::kReadable : Backend::Staging::kUploadOnly;
  }

  void read_input() {
    Progress progress{Progress::Phase::kReading, 0,
                      workload_.size_is_certain ? workload_.input_bytes : options_.input_size()};
    while (std::optional<Lease> piece = reader_.next(pipeline_->ring())) {
      if (Verifier* verifier = destination_.verifier()) verifier->see_input(piece->data());
      progress.bytes += piece->size();
      pipeline_->input().push(std::move(*piece));
      session_->progress(progress);
    }
    pipeline_->finish();
  }

  void write_output() {
    const std::vector<u8> header = destination_.header();
    const u64 total = header.size() + pipeline_->result_bytes();
    OutputWriter writer(
        destination_.sink(), *session_->outgoing, resources_->pool(),
        [&](u64 bytes) { session_->progress({Progress::Phase::kWriting, bytes, total}); });
    writer.append(header);
    while (const Batch* batch = pipeline_->pull()) writer.append(*batch);
    stats_.bytes_out = writer.finish();
    stats_.bytes_in = source_.inputs().stored_consumed();
    stats_.io = io_.name();
    resources_->report(stats_);
    pipeline_->report(stats_);
    destination_.commit(stats_, session_->dropped_hash);
    clock_.end_phase("output");
  }

  const Options& options_;
  StageClock clock_;
  Budget budget_;
  const std::vector<std::string> temp_dirs_;
  Source source_;
  Io io_;
  MemoryMeter host_memory_;
  Workload workload_;
  Plan plan_;
  std::unique_ptr<Resources> resources_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<Pipeline> pipeline_;
  // These come last, as they may hold leases of the rings.
  Destination destination_;
  HeadStart reader_;
  Stats stats_;
};

}  // namespace

Stats sort_files(const std::vector<std::string>& inputs, const std::string& output,
                 const Layout& layout, const Options& options) {
  return FileSort(inputs, output, layout, options).run();
}

}  // namespace gpusort
