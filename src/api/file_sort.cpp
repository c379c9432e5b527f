#include "api/file_sort.hpp"

#include "api/space.hpp"
#include "base/machine.hpp"
#include "pipeline/output_writer.hpp"
#include "run/checksum.hpp"
#include "run/numbers.hpp"

namespace gpusort {

FileSort::FileSort(const FileJob& job, ResumeFolder* folder)
    : job_(job),
      options_(job.options),
      folder_(folder),
      budget_(host_budget(options_)),
      temp_dirs_(temp_folders(options_, output_folder(job.output))),
      source_(job.inputs, job.output, job.layout, options_, budget_),
      io_(options_.io(), budget_.threads, clock_),
      is_resumed_(folder != nullptr && !folder->manifest().runs.empty()),
      destination_(job.output, temp_dirs_.front(), source_, options_, budget_, io_, folder),
      reader_(source_, io_, budget_.run_size, host_memory_) {}

Stats FileSort::run() {
  start();
  read_input();
  write_output();
  return std::move(stats_);
}

void FileSort::start() {
  workload_ = source_.measure();
  if (folder_ != nullptr) check_schema();
  if (is_resumed_) {
    const Manifest& manifest = folder_->manifest();
    reader_.resume_at(manifest.input_has_ended ? InputMark{.input = source_.inputs().size()}
                                               : manifest.input);
  }
  SpaceCheck space(source_, workload_, destination_.file(), job_.output, temp_dirs_, options_,
                   is_resumed_);
  space.check_output();
  budget_ = budget_beside_files(budget_, source_, job_.output, options_);
  space.leave_room_for_files(budget_);
  budget_.held_bytes = source_.held_bytes();

  // On a tmpfs, reserving takes longer than starting CUDA and reading, so it goes first. But
  // runs on the output's file system give their space back only as the output grows.
  if (!destination_.shares_space_with(temp_dirs_)) destination_.reserve();
  if (wants_gpu(options_, budget_, workload_) && machine_has_gpu() && workload_.is_slow_to_read) {
    reader_.read_while_gpu_starts(budget_);
  }
  const bool is_plain = options_.verify() || source_.inputs().decoder_bytes() > 0 ||
                        options_.staging() != StagingChoice::kWriteCombined;
  engine_ = start_engine(
      {.schema = source_.schema(),
       .options = options_,
       .temp_dirs = temp_dirs_,
       .origins = reader_.origins(),
       .io = io_,
       .host_memory = host_memory_,
       .folder = folder_,
       .staging = is_plain ? Backend::Staging::kReadable : Backend::Staging::kUploadOnly},
      budget_, workload_, reader_.held_bytes(), [&](Plan& plan) { space.check_spill(plan); });
  if (engine_->plan.expects_one_batch()) destination_.reserve();
  clock_.end_phase("start");
}

/// Runs are of no use to a release that detects something else in the same inputs.
void FileSort::check_schema() {
  const Schema& schema = source_.schema();
  std::vector<u8> found;
  put_numbers(found, {source_.header_bytes(), schema.format.fixed_size, schema.format.terminator,
                      schema.format.delimiter, schema.format.skips_spaces ? 1U : 0U});
  for (const KeyPart& part : schema.parts) {
    put_numbers(found,
                {part.cell.column, part.cell.has_dates ? 1U : 0U,
                 static_cast<u64>(part.cell.decimal_mark), static_cast<u64>(part.cell.date_order)});
  }
  if (std::exchange(folder_->manifest().schema_hash, checksum(found)) == checksum(found) ||
      !is_resumed_)
    return;
  throw Error(ErrorCode::kCorruption,
              "the stored runs were made for another reading of the inputs");
}

void FileSort::read_input() {
  Pipeline& pipeline = engine_->pipeline;
  Verifier* verifier = destination_.verifier();
  if (verifier != nullptr && is_resumed_) show_all_input_to(*std::exchange(verifier, nullptr));

  Progress progress{Progress::Phase::kReading, 0,
                    workload_.size_is_certain ? workload_.input_bytes : options_.input_size()};
  if (is_resumed_) progress.bytes = load_of(folder_->manifest().runs).total.bytes;
  while (std::optional<Lease> piece = reader_.next(pipeline.ring())) {
    if (verifier != nullptr) verifier->see_input(piece->data());
    progress.bytes += piece->size();
    pipeline.input().push(std::move(*piece));
    options_.progress_callback()(progress);
  }
  pipeline.finish();
}

void FileSort::show_all_input_to(Verifier& verifier) {
  const Options quiet;
  Source source(job_.inputs, job_.output, job_.layout, quiet, host_budget(options_));
  SourceReader reader(source, io_, kUnlimited);
  while (const std::optional<Lease> piece = reader.next(*engine_->session.outgoing))
    verifier.see_input(piece->data());
}

void FileSort::write_output() {
  Pipeline& pipeline = engine_->pipeline;
  const std::vector<u8> header = destination_.header();
  const u64 total = header.size() + pipeline.result_bytes();
  OutputWriter writer(
      destination_.sink(), *engine_->session.outgoing, engine_->resources.pool(),
      [&](u64 bytes) { options_.progress_callback()({Progress::Phase::kWriting, bytes, total}); });
  writer.append(header);
  while (const Batch* batch = pipeline.pull()) {
    writer.append(*batch);
    if (!destination_.takes_checkpoints()) continue;
    writer.flush();
    const Verifier* verifier = destination_.verifier();
    pipeline.checkpoint(destination_.sync(),
                        verifier != nullptr ? verifier->tally() : OutputTally{});
  }
  stats_.bytes_out = writer.finish();
  stats_.bytes_in = source_.inputs().stored_consumed();
  engine_->report(stats_);
  destination_.commit(stats_, engine_->session.dropped_hash);
}

}  // namespace gpusort
