#include "run/resume/resume_journal.hpp"

#include <utility>

#include "io/output_file.hpp"
#include "run/resume/file_stamp.hpp"
#include "run/store/checksum.hpp"
#include "run/store/spill_store.hpp"

namespace gpusort {
namespace {

[[noreturn]] void throw_damaged_output() {
  throw Error(ErrorCode::kCorruption, "the partial output fails its checksum");
}

}  // namespace

void ResumeJournal::check_findings(Bytes findings) {
  const u64 hash = checksum(findings);
  if (std::exchange(manifest_.schema_hash, hash) != hash && !manifest_.checkpoint.runs.empty())
    throw_other_reading();
}

bool ResumeJournal::has_findings(Bytes findings) const {
  return !manifest_.checkpoint.runs.empty() && manifest_.schema_hash == checksum(findings);
}

void ResumeJournal::record(const RunStorage& storage, Manifest::Step step, const Run& run) {
  if (storage.index.end() != manifest_.index_bytes) {
    manifest_.data_bytes = storage.spill.sync();
    storage.index.sync();
    manifest_.index_bytes = storage.index.end();
  }
  manifest_.checkpoint.dropped_hash = storage.dropped_hash;
  folder_.record(step, run);
}

void ResumeJournal::record_run(const RunStorage& storage, const Run& run, const InputMark& next,
                               u64 records_in) {
  manifest_.checkpoint.input = next;
  manifest_.checkpoint.records_in = records_in;
  record(storage, Manifest::Step::kRun, run);
}

void ResumeJournal::record_input_end(const RunStorage& storage, u64 records_in) {
  manifest_.checkpoint.records_in = records_in;
  if (!manifest_.checkpoint.input_has_ended) record(storage, Manifest::Step::kInputEnded);
}

void ResumeJournal::record_window(const RunStorage& storage, const MergeMark& mark) {
  manifest_.checkpoint.merge = mark;
  record(storage, Manifest::Step::kWindow);
}

void ResumeJournal::record_merge(const RunStorage& storage, const MergeMark& mark) {
  manifest_.checkpoint.merge = mark;
  record(storage, Manifest::Step::kMerged);
}

std::string ResumeJournal::lasting_path(const std::string& output) const {
  return lasting_path_for(output, folder_.path(), partial_output_name(manifest_.identity));
}

std::optional<MergeMark> ResumeJournal::reopen_output(OutputFile& output) {
  MergeMark mark = manifest_.checkpoint.merge.value_or(MergeMark{});
  if (output.is_stream()) {
    if (mark.is_last) refuse_stream();
    return std::nullopt;
  }
  output.file() = reopen_at(std::move(output.file()), mark.output.bytes);
  if (!mark.is_last) return std::nullopt;
  const u64 crc = crc_of(output.file(), mark.output.bytes);
  if (mark.output.crc.value_or(crc) != crc) throw_damaged_output();
  mark.output.crc = crc;
  return mark;
}

void ResumeJournal::record_output(const File& draft, u64 crc, u64 records_in, u64 records_out) {
  draft.sync();
  if (folder_.has_taken_over() && crc_of(draft, draft.status().st_size) != crc)
    throw_damaged_output();
  manifest_.conclusion = {stamp_of(draft), records_out, crc};
  manifest_.checkpoint.records_in = records_in;
  folder_.record(Manifest::Step::kConcluded);
}

}  // namespace gpusort
