#include <algorithm>

#include "api/resources.hpp"
#include "api/source.hpp"
#include "api/verifier.hpp"
#include "gpusort/files.hpp"
#include "io/output_file.hpp"
#include "pipeline/output_writer.hpp"
#include "pipeline/pipeline.hpp"

namespace gpusort {
namespace {

std::unique_ptr<Sink> make_sink(OutputFile& output, Io& io) {
  if (output.is_stream()) return make_stream_sink(output.file(), io.clock());
  if (output.file().in_memory() && io.choice() != IoChoice::kUring) {
    return make_mapped_sink(output.file(), io.clock());
  }
  return make_direct_sink(output.file(), io);
}

/// One call of `sort_files`.
class FileSort {
 public:
  FileSort(const std::vector<std::string>& inputs, const std::string& output, const Layout& layout,
           const Options& options)
      : options_(options),
        budget_(host_budget(options)),
        temp_dirs_(temp_folders(options, output_folder(output))),
        source_(inputs, output, layout, options, budget_.host_bytes),
        output_(output, temp_dirs_.front()),
        io_(options.io(), budget_.threads, clock_) {
    budget_.held_bytes = source_.held_bytes();
    if (options.verify())
      verifier_ = std::make_unique<Verifier>(source_.schema(), source_.header().size());
  }

  Stats run() {
    start();
    read_input();
    write_output();
    return report();
  }

 private:
  void start() {
    sink_ = make_sink(output_, io_);
    if (verifier_) sink_ = verifier_->watch(std::move(sink_));
    // On a tmpfs, reserving takes longer than starting CUDA and reading, so it goes first. But
    // runs on the output's file system give their space back only as the output grows.
    if (!spills_beside_output()) reserve_output();
    plan_ = choose_plan(options_, budget_, source_.workload());
    if (plan_.expects_one_batch()) reserve_output();

    resources_ = std::make_unique<Resources>(plan_, clock_);
    session_ = std::make_unique<Session>(BatchRules{source_.schema(), plan_, options_.verify()},
                                         resources_->backend(), resources_->pool(), io_, temp_dirs_,
                                         options_.progress_callback());
    pipeline_ = std::make_unique<Pipeline>(
        *session_, verifier_ ? Backend::Staging::kReadable : Backend::Staging::kUploadOnly);
    clock_.end_phase("start");
  }

  [[nodiscard]] bool spills_beside_output() {
    const dev_t device = output_.file().status().st_dev;
    return std::ranges::any_of(temp_dirs_, [&](const std::string& folder) {
      const std::optional<struct stat> status = status_of(folder);
      return status && status->st_dev == device;
    });
  }

  void reserve_output() {
    if (source_.schema().duplicates != Duplicates::kKeep) return;
    sink_->reserve(source_.header().size() + source_.record_bytes().value_or(0));
  }

  void read_input() {
    Progress progress{Progress::Phase::kReading, 0, source_.workload().input_bytes};
    source_.read(io_, pipeline_->ring(), [&](Lease piece) {
      if (verifier_) verifier_->see_input(piece.data());
      progress.bytes += piece.size();
      pipeline_->push(std::move(piece));
      session_->progress(progress);
      return true;
    });
    pipeline_->finish();
  }

  void write_output() {
    const u64 total = source_.header().size() + pipeline_->result_bytes();
    OutputWriter writer(*sink_, *session_->outgoing, resources_->pool(), [&](u64 bytes) {
      session_->progress({Progress::Phase::kWriting, bytes, total});
    });
    writer.append(source_.header());
    while (const Batch* batch = pipeline_->pull()) writer.append(*batch);
    bytes_out_ = writer.finish();
    if (verifier_) verifier_->conclude(session_->dropped_hash);

    auto busy = clock_.busy(Stage::kWrite);
    output_.commit(options_.sync());
    busy.reset();
    clock_.end_phase("output");
  }

  [[nodiscard]] Stats report() const {
    Stats stats{.io = io_.name(), .bytes_in = source_.bytes_read(), .bytes_out = bytes_out_};
    resources_->report(stats);
    pipeline_->report(stats);
    clock_.report(stats);
    return stats;
  }

  const Options& options_;
  StageClock clock_;
  Budget budget_;
  const std::vector<std::string> temp_dirs_;
  Source source_;
  OutputFile output_;
  Io io_;
  std::unique_ptr<Verifier> verifier_;
  Plan plan_;
  std::unique_ptr<Resources> resources_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<Pipeline> pipeline_;
  std::unique_ptr<Sink> sink_;  // Last, as it may hold leases of the session's ring.
  u64 bytes_out_ = 0;
};

}  // namespace

Stats sort_files(const std::vector<std::string>& inputs, const std::string& output,
                 const Layout& layout, const Options& options) {
  return FileSort(inputs, output, layout, options).run();
}

}  // namespace gpusort
