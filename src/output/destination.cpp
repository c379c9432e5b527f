#include "output/destination.hpp"

#include <algorithm>

#include "io/rescue.hpp"
#include "job/identity.hpp"

namespace gpusort {

namespace {

std::string draft_path_in(ResumeFolder* folder, const std::string& output) {
  if (folder == nullptr) return {};
  return lasting_path_for(output, folder->path(), partial_output_name(folder->manifest().identity));
}

/// Null unless `path` names one of the inputs.
const Input* input_at(const Source& source, const std::string& path) {
  const std::optional<struct stat> status = status_if_present(path);
  return status ? source.inputs().find_file(*status) : nullptr;
}

[[noreturn]] void throw_damaged_output() {
  throw Error(ErrorCode::kCorruption, "the partial output fails its checksum");
}

}  // namespace

Destination::Destination(const std::string& path, const std::string& temp_dir, const Source& source,
                         const Options& options, const Budget& budget, Io& io, ResumeFolder* folder)
    : source_(source),
      folder_(folder),
      clock_(io.clock()),
      file_(path, temp_dir, draft_path_in(folder, path)),
      publishing_{.sync = options.sync() || folder != nullptr,
                  .earlier_rescue = find_rescue(path, temp_dir),
                  .note = options.note_callback()},
      result_({file_.file(), file_.is_stream(), /*takes_flushes=*/folder != nullptr}, path,
              temp_dir, source, options, budget, io) {
  if (const Input* input = file_.is_stream() ? nullptr : input_at(source, file_.target()))
    publishing_.input = input->version();
  const std::optional<std::string>& rescue = publishing_.earlier_rescue;
  if (rescue && (publishing_.input || input_at(source, *rescue) != nullptr))
    refuse_half_replaced(path, *rescue);
  if (folder != nullptr) resume(*folder);
}

void Destination::resume(ResumeFolder& folder) {
  publishing_.last_check = [&folder] { folder.require_lock(); };
  publishing_.before_copy = [&folder] { folder.record(Manifest::Step::kCopying); };
  const MergeMark mark = folder.manifest().merge.value_or(MergeMark{});
  if (mark.is_last) resumed_ = mark.output;
  if (file_.is_stream()) {
    if (resumed_) folder.refuse("its output was a file, and is now a pipe or a device");
    return;
  }

  file_.file() = reopen_at(std::move(file_.file()), resumed_ ? resumed_->bytes : 0);
  if (!resumed_) return;
  const u64 crc = crc_of(file_.file(), resumed_->bytes);
  if (resumed_->crc.value_or(crc) != crc) throw_damaged_output();
  result_.checksum().continue_from(crc);
  if (verifier() != nullptr) verifier()->resume(resumed_->tally, mark.records);
}

bool Destination::shares_space_with(const std::vector<std::string>& folders) {
  const dev_t device = file_.file().status().st_dev;
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    const std::optional<struct stat> status = status_of(folder);
    return status && status->st_dev == device;
  });
}

void Destination::reserve() {
  if (!source_.schema().keeps_all_records()) return;
  sink().reserve(source_.header_bytes() + source_.record_bytes().value_or(0));
}

OutputMark Destination::sync() {
  const auto busy = clock_.busy(Stage::kWrite);
  file_.file().sync();
  return {static_cast<u64>(file_.file().status().st_size), result_.checksum().value(),
          verifier() != nullptr ? verifier()->tally() : OutputTally{}};
}

void Destination::record_conclusion(const Stats& stats) {
  const u64 crc = sync().crc.value_or(0);
  if (folder_->has_taken_over() && crc_of(file_.file(), file_.file().status().st_size) != crc)
    throw_damaged_output();
  folder_->manifest().conclusion = {stamp_of(file_.file()), stats.records_out, crc};
  folder_->manifest().records_in = stats.records_in;
  folder_->record(Manifest::Step::kConcluded);
}

std::vector<u8> Destination::header() const {
  return resumed_ ? std::vector<u8>() : result_.header();
}

void Destination::commit(Stats& stats, u64 dropped_hash) {
  if (verifier() != nullptr) verifier()->conclude(dropped_hash);
  stats.bytes_out =
      result_.conclude(stats.records_out, stats.bytes_out) + (resumed_ ? resumed_->bytes : 0);
  if (folder_ != nullptr && !file_.is_stream()) record_conclusion(stats);

  // Nothing may fail once the output has changed, so the times are left out if memory has run out.
  Stats timed = stats;
  {
    const auto busy = clock_.busy(Stage::kWrite);
    publish(file_, publishing_);
  }
  try {
    clock_.end_phase("output");
    clock_.report(timed);
    stats = std::move(timed);
  } catch (const std::bad_alloc&) {
    stats.seconds = 0;
  }
}

}  // namespace gpusort
