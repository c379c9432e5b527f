#include "sorter/spill_stage.hpp"

#include "base/notes.hpp"
#include "format/detect.hpp"
#include "job/budget.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

Options with_cancel_flag(Options options) {
  if (!options.cancel_flag()) options.set_cancel_flag(std::make_shared<std::atomic<bool>>());
  return options;
}

}  // namespace

StageSettings::StageSettings(LayoutCompiler chosen_layout, Options chosen_options)
    : options(with_cancel_flag(std::move(chosen_options))),
      budget(host_budget(options)),
      layout(std::move(chosen_layout)),
      temp_dirs(temp_folders(options, std::nullopt)) {
  layout.extras().check_use(Use::kSorter, options.verify());
  if (options.resume_dir())
    throw Error(ErrorCode::kInvalidArgument, "only a sort of files can be resumed");
}

SpillStage::SpillStage(StageSettings& settings, Bytes head, bool has_all, bool is_on_gpu)
    : job_{settings.options, schema_, settings.budget, settings.temp_dirs},
      io_(settings.options.io(), settings.budget.threads, settings.clock) {
  const Options& options = settings.options;
  const Budget& budget = settings.budget;
  static const std::string name = "the pushed records";
  Input input(name, head);
  const std::unique_ptr<Preamble> preamble = settings.layout.make_preamble(budget.host_bytes);
  const Format& format = settings.layout.format();
  if (!head.empty() || format.schema == nullptr)
    first_entry_ = preamble->take_first(input, has_all);
  for (const std::string& note : preamble->take_notes()) give_note(options, note);
  if (format.has_bad_records()) origins_.push_back({name.c_str(), first_entry_.lines});
  skipped_bytes_ = input.consumed();
  if (!has_all && skipped_bytes_ == head.size())
    require_header_room(input, kUnlimited, budget.host_bytes);
  header_ = preamble->header(0);
  schema_ = settings.layout.compile(preamble.get());

  const Workload workload{.input_bytes = has_all ? head.size() : options.input_size(),
                          .size_is_certain = has_all,
                          .sample = sample_records(schema_, input.peek(kProbeBytes)),
                          .footprint = footprint_of(schema_),
                          .is_on_gpu = is_on_gpu,
                          .has_limit = schema_.limit != kUnlimited,
                          .encodes_on_host = schema_.needs_host_encoder()};
  job_.workload = workload;
  job_.held_bytes = head.size() + header_.size();
  if (schema_.yields_numbers()) header_.clear();
  // Reserve memory to reassemble, for the reader, a record that is longer than a buffer.
  job_.side_bytes =
      std::min<u64>(budget.host_bytes / tuning::kRecordShare, schema_.format.longest_record());
  execution_ = Execution::start(
      job_,
      {.io = io_, .host_memory = settings.host_memory, .journal = journal_, .origins = origins_});
  if (!options.verify()) return;
  verifier_ = std::make_unique<Verifier>(schema_, header_.size());
  verifier_->start(execution_->plan(), settings.clock);
}

}  // namespace gpusort
