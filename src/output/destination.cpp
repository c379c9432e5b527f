#include "output/destination.hpp"

#include <algorithm>

#include "base/notes.hpp"
#include "io/rescue.hpp"
#include "io/space.hpp"

namespace gpusort {

namespace {

Publishing publishing_of(const OutputFile& output, const std::string& temp_dir,
                         const Source& source, const Options& options, Journal& journal) {
  if (output.is_stream()) return {};
  const Input* input = source.input_at(output.target());
  const std::optional<std::string> rescue = find_rescue(output.target(), temp_dir);
  // A pipe may well bring the half-replaced file, of which the rescue is the only whole copy.
  if (rescue &&
      (input != nullptr || source.input_at(*rescue) != nullptr || !source.inputs().are_all_files()))
    refuse_half_replaced(output.name(), *rescue);
  return {.sync = options.sync() || journal.is_durable(),
          .input = input != nullptr ? std::optional(input->version()) : std::nullopt,
          .earlier_rescue = rescue,
          .last_check = [&journal] { journal.confirm(); },
          .before_copy = [&journal] { journal.record_copy(); },
          .note = notes_to(options)};
}

}  // namespace

Destination::Destination(const std::string& path, const std::string& temp_dir, const Source& source,
                         const Options& options, const Budget& budget, Io& io, Journal& journal)
    : source_(source),
      journal_(journal),
      clock_(io.clock()),
      file_(path, temp_dir, journal.lasting_path(path)),
      publishing_(publishing_of(file_, temp_dir, source, options, journal)),
      resumed_(journal.reopen_output(file_)),
      result_({.file = file_.file(),
               .is_stream = file_.is_stream(),
               .is_summed = journal.is_durable(),
               .origin = earlier_bytes()},
              path, temp_dir, source, options, budget, io) {
  if (!resumed_) return;
  result_.checksum().continue_from(resumed_->output.crc.value_or(0));
  if (verifier() != nullptr) verifier()->resume(resumed_->output.tally, resumed_->records);
}

void Destination::reserve_unless_beside(const std::vector<std::string>& folders) {
  const dev_t device = file_.file().status().st_dev;
  const auto is_beside = [&](const std::string& folder) {
    const std::optional<struct stat> status = status_of(folder);
    return status && status->st_dev == device;
  };
  const bool is_roomy_tmpfs = !file_.is_stream() && file_.file().in_memory() &&
                              has_ample_room(file_.draft_folder(), source_.expected_bytes());
  if (is_roomy_tmpfs || std::ranges::none_of(folders, is_beside)) reserve();
}

void Destination::reserve() {
  if (!source_.schema().keeps_all_bytes()) return;
  result_.reserve(source_.header_bytes() + source_.record_bytes().value_or(0));
}

OutputMark Destination::sync(u64 bytes) {
  const auto busy = clock_.busy(Stage::kWrite);
  file_.file().sync();
  return {earlier_bytes() + result_.stored_bytes(bytes), result_.checksum().value(),
          verifier() != nullptr ? verifier()->tally() : OutputTally{}};
}

std::vector<u8> Destination::header() const {
  return resumed_ ? std::vector<u8>() : result_.header();
}

void Destination::commit(Stats& stats, u64 dropped_hash) {
  if (verifier() != nullptr) verifier()->conclude(dropped_hash);
  result_.report(stats);
  stats.bytes_out = result_.conclude(stats.records_out, stats.bytes_out) + earlier_bytes();
  if (!file_.is_stream()) {
    const auto busy = clock_.busy(Stage::kWrite);
    journal_.record_output(file_.file(), result_.checksum().value(), stats.records_in,
                           stats.records_out);
  }

  publish_and_time(clock_, stats, [&] { publish(file_, publishing_); });
}

void publish_and_time(StageClock& clock, Stats& stats, const std::function<void()>& publishing) {
  // Nothing may fail once the output has changed, so the times are left out if memory has run out.
  Stats timed = stats;
  {
    const auto busy = clock.busy(Stage::kWrite);
    publishing();
  }
  try {
    clock.end_phase("output");
    clock.report(timed);
    stats = std::move(timed);
  } catch (const std::bad_alloc&) {
    stats.seconds = 0;
  }
}

}  // namespace gpusort
