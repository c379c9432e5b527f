#include "output/split_destination.hpp"

#include <climits>
#include <filesystem>

#include "base/machine.hpp"
#include "base/notes.hpp"
#include "io/folder.hpp"
#include "io/space.hpp"
#include "output/destination.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

constexpr const char* kPrefix = ".gpusort-";
constexpr const char* kSuffix = ".split";

/// Creates `folder`, and returns the path for the drafts in it. That path is the same in every
/// attempt of a resumable sort, so each attempt clears what the last one left.
std::string hidden_folder_in(const std::string& folder, const Journal& journal) {
  create_folder(folder);
  const std::string lasting =
      std::filesystem::path(journal.lasting_path(folder + "/split")).filename();
  return folder + '/' + (lasting.empty() ? kPrefix + std::to_string(draw_token()) : lasting) +
         kSuffix;
}

}  // namespace

SplitDestination::SplitDestination(const std::string& pattern, std::string temp_dir,
                                   const Source& source, const Options& options,
                                   const Budget& budget, Io& io, Journal& journal)
    : SplitDestination(pattern, std::move(temp_dir), source, options, budget, io,
                       {.path = hidden_folder_in(NamePattern(pattern).folder(), journal),
                        .sync = options.sync() || journal.is_durable(),
                        .last_check = [&journal] { journal.confirm(); }}) {
  for (const std::string& name : names_in(pattern_.folder())) {
    if (name.ends_with(kSuffix) && name.starts_with(kPrefix) && DraftFolder::is_unused(name))
      give_note(
          options,
          printable(pattern_.folder() + '/' + name) +
              " holds the files of a sort that was killed, unless that runs on another machine");
  }
}

SplitDestination::SplitDestination(const std::string& pattern, std::string temp_dir,
                                   const Source& source, const Options& options,
                                   const Budget& budget, Io& io, DraftFolder::Setup drafts)
    : name_(pattern),
      temp_dir_(std::move(temp_dir)),
      source_(source),
      options_(options),
      budget_(budget),
      io_(io),
      rule_(source.layout().extras().split),
      pattern_(pattern),
      drafts_(pattern_, std::move(drafts)),
      splitter_(rule_, source.output_header(0).size()) {
  if (options.verify())
    verifier_ = std::make_unique<Verifier>(source.schema(), source.output_header(0).size());
}

void SplitDestination::reserve() {
  const u64 total = source_.record_bytes().value_or(0);
  const HugePageBudget pages = plan_huge_pages(budget_);
  if (total == 0 || rule_.at_each_group || rule_.only_between_groups || pages.threads == 0 ||
      !source_.schema().keeps_all_bytes() || is_encoded(source_, name_) ||
      !is_in_memory(pattern_.folder()) || !has_ample_room(pattern_.folder(), total))
    return;
  const double record_bytes =
      static_cast<double>(sample_.bytes) / static_cast<double>(sample_.records);
  const auto bytes =
      static_cast<u64>(std::min(static_cast<double>(rule_.rows.value_or(kUnlimited)) * record_bytes,
                                static_cast<double>(std::min(rule_.bytes.value_or(total), total))));
  if (bytes >= tuning::kMinSpareDraftBytes)
    drafts_.reserve(total / bytes, round_up(bytes, kHugePageBytes), pages, io_.clock());
}

u64 SplitDestination::files_at_once(const Plan& plan) const {
  // The verifier takes the records in order, and the budget has room for one encoder.
  if (verifier_ || result_sink_bytes(source_, name_, budget_) > 0) return 1;
  constexpr u64 kOtherDescriptors = 32;
  const u64 spare = spare_descriptors(kOtherDescriptors + tuning::kMaxFilesAtOnce);
  const u64 most =
      std::min({// Each file may hold a buffer of the ring that is partly filled.
                plan.ring_bytes / plan.piece_bytes / 2, u64{budget_.threads} / 2,
                std::max(spare, kOtherDescriptors) - kOtherDescriptors,
                source_.writes_table() ? source_.tables()->plan().writers : kUnlimited});
  return std::clamp<u64>(most, 1, tuning::kMaxFilesAtOnce);
}

void SplitDestination::follow(const Plan& plan) {
  compressor_name_ = output_compressor(source_, name_, plan);
  if (verifier_) verifier_->start(plan, io_.clock());
  for (const u64 lanes = files_at_once(plan); lanes_.size() < lanes;) lanes_.emplace_back(1);
  file_budget_ = budget_;
  file_budget_.threads /= static_cast<unsigned>(lanes_.size());
}

u64 SplitDestination::write(Session& session, Pipeline& pipeline) {
  total_bytes_ = pipeline.result_bytes();
  while (Batch* batch = pipeline.pull()) append(session, *batch);
  if (files_ == 0 && !rule_.at_each_group) open(session, label_of_number(0), /*is_small=*/true);
  close(session, 0);
  return stored_bytes_;
}

void SplitDestination::append(Session& session, Batch& batch) {
  for (Position at; at.rank < batch.records();) {
    const Splitter::Range range = splitter_.next(batch, at);
    const u64 bytes = range.end.offset - at.offset;
    if (range.starts_file) {
      close(session, lanes_.size() - 1);
      open(session, rule_.at_each_group ? label_at(batch, at.rank) : label_of_number(files_),
           range.end.rank < batch.records() && bytes < kHugePageBytes);
    }
    OpenFile& file = open_.back();
    file.appending.run(file.lane, [&file, &batch, bytes, start = at.offset] {
      file.writer->append(
          bytes, [&](u64 offset, MutableBytes target) { batch.gather(start + offset, target); });
    });
    file.records += range.end.rank - at.rank;
    at = range.end;
  }
  for (OpenFile& file : open_) wait_for(session, file.appending);
}

void SplitDestination::wait_for(Session& session, TaskGroup& group) {
  for (bool has_ended = false; !has_ended;) {
    has_ended = group.drain_for(std::chrono::milliseconds(50));
    session.progress(
        {Progress::Phase::kWriting, std::min<u64>(written_bytes_, total_bytes_), total_bytes_});
  }
  group.check();
}

std::string SplitDestination::label_at(Batch& batch, u32 rank) const {
  const Schema& schema = source_.schema();
  const Occurrence record = batch.record_at(rank);
  std::vector<u8> bytes(record.size + kReadSlack);
  batch.read_load(record.offset, MutableBytes(bytes).first(record.size));
  const ByteView content{bytes.data(),
                         static_cast<u32>(record.size) - schema.format.trailer_size()};
  return label_of_values(source_.key_values(content));
}

void SplitDestination::check_name(const std::string& label) {
  const std::string path = pattern_.path_for(label);
  for (const std::filesystem::path& name : std::filesystem::path(path)) {
    if (name.native().size() >= NAME_MAX && name.native().find(label) != std::string::npos)
      throw FileError(ErrorCode::kBadInput, path, "the name is too long",
                      "group by shorter values, or use " + mention(Setting::kSplitRows));
    if (label.starts_with('_') && name.native().starts_with(label) &&
        !std::exchange(has_noted_name_, true))
      give_note(options_, printable(path) +
                              " would be left out of a folder of inputs, since a name starts with "
                              "_; put some text before {} in " +
                              mention(Setting::kOutput));
  }
  if (const Input* input = source_.input_at(path)) {
    input->refuse(
        "it is a file of the output, and those cannot all be replaced at once; choose other names "
        "with " +
        mention(Setting::kOutput));
  }
}

void SplitDestination::open(Session& session, const std::string& label, bool is_small) {
  check_name(label);
  OpenFile& file = open_.emplace_back(drafts_.create(label), lanes_[files_++ % lanes_.size()]);
  file.result =
      std::make_unique<ResultSink>(ResultSink::Target{.file = file.file,
                                                      .portion = Portion::kPart,
                                                      .is_small = is_small,
                                                      .verifier = verifier()},
                                   name_, temp_dir_, source_, options_, file_budget_, io_);
  file.result->follow(session.plan);
  file.writer = std::make_unique<OutputWriter>(file.result->sink(), *session.outgoing, session.pool,
                                               [this, sent = u64{0}](u64 bytes) mutable {
                                                 if (is_abandoned_) throw_cancelled();
                                                 written_bytes_ +=
                                                     bytes - std::exchange(sent, bytes);
                                               });
  file.writer->append(file.result->header());
}

void SplitDestination::close(Session& session, u64 left) {
  if (open_.empty()) return;
  OpenFile& newest = open_.back();
  newest.ending.run(newest.lane, [&newest] {
    newest.appending.wait();
    newest.stored_bytes = newest.result->conclude(newest.records, newest.writer->finish());
    newest.writer.reset();
    newest.result.reset();
  });
  for (; open_.size() > left; open_.pop_front()) {
    OpenFile& oldest = open_.front();
    wait_for(session, oldest.ending);
    stored_bytes_ += oldest.stored_bytes;
    const auto busy = io_.clock().busy(Stage::kWrite);
    if (static_cast<u64>(oldest.file.status().st_size) > oldest.stored_bytes)
      oldest.file.truncate(oldest.stored_bytes);
    drafts_.keep(std::move(oldest.file));
  }
}

void SplitDestination::commit(Stats& stats, u64 dropped_hash) {
  if (verifier_) {
    verifier_->conclude(dropped_hash);
    verifier_->report(stats);
  }
  stats.output_compressor = compressor_name_;
  const std::string next = pattern_.path_for(label_of_number(files_));
  if (!rule_.at_each_group && status_of(next))
    give_note(options_, printable(next) + " is older than this sort, and no part of its output");
  publish_and_time(io_.clock(), stats, [&] { drafts_.publish(); });
}

}  // namespace gpusort
