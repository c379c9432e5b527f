#include "output/split_destination.hpp"

#include <climits>
#include <filesystem>

#include "base/machine.hpp"
#include "base/notes.hpp"
#include "io/folder.hpp"
#include "output/destination.hpp"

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

void SplitDestination::follow(const Plan& plan) {
  compressor_name_ = output_compressor(source_, name_, plan);
  if (verifier_) verifier_->start(plan, io_.clock());
}

u64 SplitDestination::write(Session& session, Pipeline& pipeline) {
  progress_.total_bytes = pipeline.result_bytes();
  while (Batch* batch = pipeline.pull()) append(session, *batch);
  if (files_ == 0 && !rule_.at_each_group) open(session, label_of_number(0), /*is_small=*/true);
  close();
  return stored_bytes_;
}

void SplitDestination::append(Session& session, Batch& batch) {
  for (Position at; at.rank < batch.records();) {
    const Splitter::Range range = splitter_.next(batch, at);
    if (range.starts_file) {
      close();
      open(session, rule_.at_each_group ? label_at(batch, at.rank) : label_of_number(files_),
           range.end.rank < batch.records() && range.end.offset - at.offset < kHugePageBytes);
    }
    open_->writer->append(range.end.offset - at.offset, [&](u64 offset, MutableBytes target) {
      batch.gather(at.offset + offset, target);
    });
    open_->records += range.end.rank - at.rank;
    at = range.end;
  }
}

std::string SplitDestination::label_at(Batch& batch, u32 rank) const {
  const Schema& schema = source_.schema();
  const Occurrence record = batch.record_at(rank);
  std::vector<u8> bytes(record.size + kReadSlack);
  batch.read_load(record.offset, MutableBytes(bytes).first(record.size));
  const ByteView content{bytes.data(),
                         static_cast<u32>(record.size) - schema.format.trailer_size()};
  return label_of_values(
      source_.layout().format().key_values(schema, schema.groups.parts, content));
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
  open_ = std::make_unique<OpenFile>(OpenFile{drafts_.create(label)});
  ++files_;
  open_->result = std::make_unique<ResultSink>(ResultSink::Target{.file = open_->file,
                                                                  .portion = Portion::kPart,
                                                                  .is_small = is_small,
                                                                  .verifier = verifier()},
                                               name_, temp_dir_, source_, options_, budget_, io_);
  open_->result->follow(session.plan);
  open_->writer = std::make_unique<OutputWriter>(
      open_->result->sink(), *session.outgoing, session.pool, [&](u64 bytes) {
        session.progress({progress_.phase,
                          std::min(progress_.bytes + bytes, progress_.total_bytes.value_or(0)),
                          progress_.total_bytes});
      });
  open_->writer->append(open_->result->header());
}

void SplitDestination::close() {
  if (!open_) return;
  const u64 bytes = open_->writer->finish();
  progress_.bytes += bytes;
  stored_bytes_ += open_->result->conclude(open_->records, bytes);
  open_->writer.reset();
  open_->result.reset();
  const auto busy = io_.clock().busy(Stage::kWrite);
  drafts_.keep(std::move(open_->file));
  open_.reset();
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
