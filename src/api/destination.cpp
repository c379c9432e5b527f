#include "api/destination.hpp"

#include <algorithm>

#include "api/identity.hpp"

namespace gpusort {

Destination::Destination(const std::string& path, const std::string& temp_dir, const Source& source,
                         const Options& options, const Budget& budget, Io& io, ResumeFolder* folder)
    : source_(source),
      folder_(folder),
      sync_(options.sync() || folder != nullptr),
      clock_(io.clock()),
      file_(path, temp_dir,
            folder != nullptr ? partial_output_name(folder->manifest().identity) : ""),
      result_({file_.file(), file_.is_stream(), /*takes_flushes=*/folder != nullptr}, path,
              temp_dir, source, options, budget, io) {
  if (folder != nullptr && folder->manifest().merge.value_or(MergeMark{}).is_last) {
    if (file_.is_stream()) folder->refuse("its output was a file, and is now a pipe or a device");
    resumed_ = folder->manifest().merge;
  }
  if (folder != nullptr && !file_.is_stream()) {
    file_.file() = reopen_at(std::move(file_.file()), resumed_ ? resumed_->output_bytes : 0);
  }
  if (resumed_ && verifier() != nullptr) verifier()->resume(resumed_->tally, resumed_->records);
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

u64 Destination::sync() {
  const auto busy = clock_.busy(Stage::kWrite);
  file_.file().sync();
  return file_.file().status().st_size;
}

std::vector<u8> Destination::header() const {
  return resumed_ ? std::vector<u8>() : result_.header();
}

void Destination::commit(Stats& stats, u64 dropped_hash) {
  if (verifier() != nullptr) verifier()->conclude(dropped_hash);
  stats.bytes_out = result_.conclude(stats.records_out, stats.bytes_out) +
                    (resumed_ ? resumed_->output_bytes : 0);
  if (folder_ != nullptr && !file_.is_stream()) {
    std::ignore = sync();
    folder_->manifest().conclusion = {stamp_of(file_.file()), stats.records_out};
    folder_->manifest().records_in = stats.records_in;
    folder_->record(Manifest::Step::kConcluded);
  }
  // Nothing may fail once the output has changed, so the times are left out if memory has run out.
  Stats timed = stats;
  {
    const auto busy = clock_.busy(Stage::kWrite);
    const auto record_copy = [&] {
      if (folder_ != nullptr) folder_->record(Manifest::Step::kCopying);
    };
    file_.commit(sync_, {.before_copy = record_copy});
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
