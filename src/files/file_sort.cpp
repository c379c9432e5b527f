#include "files/file_sort.hpp"

#include "job/space_check.hpp"
#include "pipeline/output_writer.hpp"
#include "run/checksum.hpp"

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
    source_.narrow({.begin = manifest.input_has_ended ? InputMark{.input = source_.inputs().size()}
                                                      : manifest.input});
  }
  // A sort that is resumed has part of its space already.
  const SpaceCheck space(source_, workload_, job_.output, options_,
                         is_resumed_ ? 0 : SpaceCheck::bytes_of(source_, options_));
  const OutputFile& output = destination_.file();
  const auto draft_folder =
      output.is_stream() ? std::nullopt : std::optional(output.draft_folder());
  space.check_output(output);
  budget_ = budget_beside_files(budget_, source_, job_.output, options_);
  space.leave_room_for_files(budget_, draft_folder, temp_dirs_);
  budget_.held_bytes = source_.held_bytes();

  // On a tmpfs, reserving takes longer than starting CUDA and reading, so it goes first. But
  // runs on the output's file system give their space back only as the output grows.
  if (!destination_.shares_space_with(temp_dirs_)) destination_.reserve();
  reader_.read_while_gpu_starts(options_, budget_, workload_);
  engine_ =
      start_engine({.schema = source_.schema(),
                    .options = options_,
                    .temp_dirs = temp_dirs_,
                    .origins = reader_.origins(),
                    .io = io_,
                    .host_memory = host_memory_,
                    .files = folder_,
                    .folder = folder_,
                    .staging = staging_for(source_, options_)},
                   budget_, workload_, reader_.held_bytes(), [&](Plan& plan) {
                     space.check_spill(plan, temp_dirs_, draft_folder,
                                       folder_ != nullptr ? "choose another folder for --resume"
                                                          : "choose another folder with -T");
                   });
  if (engine_->plan.expects_one_batch()) destination_.reserve();
  clock_.end_phase("start");
}

void FileSort::check_schema() {
  const u64 hash = checksum(source_.findings());
  if (std::exchange(folder_->manifest().schema_hash, hash) != hash && is_resumed_)
    throw_other_reading();
}

void FileSort::read_input() {
  Pipeline& pipeline = engine_->pipeline;
  Verifier* verifier = destination_.verifier();
  if (verifier != nullptr && is_resumed_) show_all_input_to(*std::exchange(verifier, nullptr));

  Progress progress{Progress::Phase::kReading, 0,
                    workload_.size_is_certain ? workload_.input_bytes : options_.input_size()};
  if (is_resumed_) progress.bytes = totals_of(folder_->manifest().runs).total.bytes;
  reader_.push_all(pipeline, verifier, [&](u64 bytes) {
    progress.bytes += bytes;
    options_.progress_callback()(progress);
  });
  pipeline.finish();
}

void FileSort::show_all_input_to(Verifier& verifier) {
  const Options quiet;
  Source source(job_.inputs, job_.output, job_.layout, quiet, host_budget(options_, budget_.claim));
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
    pipeline.checkpoint(destination_.sync());
  }
  stats_.bytes_out = writer.finish();
  stats_.bytes_in = source_.inputs().stored_consumed(0, source_.inputs().size());
  engine_->report(stats_);
  destination_.commit(stats_, engine_->session.dropped_hash);
}

}  // namespace gpusort
