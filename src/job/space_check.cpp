#include "job/space_check.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "base/notes.hpp"
#include "codec/block_codec.hpp"
#include "output/publish.hpp"
#include "output/result_sink.hpp"
#include "plan/merge_plan.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

u64 file_size_limit() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : kUnlimited;
}

u64 expected_output_bytes(const Schema& schema, const Volume& sample, u64 input_bytes) {
  const u64 records = sample.scaled_to(input_bytes).records;
  if (schema.yields_numbers()) return schema.output_bytes(std::min(schema.limit, records), 0);
  return schema.limit < records ? schema.limit * (sample.bytes / sample.records) : input_bytes;
}

/// The file systems that some folders lie on, taken together.
struct SpillSpace {
  SpillSpace(const std::vector<std::string>& folders, const std::optional<std::string>& output) {
    std::vector<std::string> counted;
    for (const std::string& folder : folders) {
      const bool frees = File::create_temporary(folder).can_discard();
      if (std::ranges::any_of(
              counted, [&](const std::string& other) { return share_file_system(folder, other); }))
        continue;
      counted.push_back(folder);
      name += (name.empty() ? "" : " with ") + folder;
      free_bytes += std::min(free_space(folder), kUnlimited / folders.size());
      frees_merged_runs = frees_merged_runs && frees;
      if (!output || !share_file_system(folder, *output)) continue;
      holds_output = true;
      output_gets_their_space = frees;
    }
  }

  std::string name;
  u64 free_bytes = 0;
  bool frees_merged_runs = true;  ///< Needs support for punching holes in files.
  bool holds_output = false;
  bool output_gets_their_space = false;
};

}  // namespace

SpaceCheck::SpaceCheck(Source& source, const Workload& workload, const std::string& output_path,
                       const Options& options, u64 bytes)
    : workload_(workload),
      options_(options),
      bytes_(bytes < kMiB ? 0 : bytes),
      output_bytes_(expected_output_bytes(source.schema(), workload.sample, bytes_)),
      is_certain_(workload.size_is_certain && source.schema().keeps_all_records()),
      output_is_raw_(!is_encoded(source, output_path) && !source.schema().yields_numbers()) {
  if (bytes_ == 0) return;
  const Bytes head = source.head();
  sample_.assign(head.begin(), head.end());
}

SpaceNeed SpaceCheck::result_in(const std::string& folder, std::string remedy) const {
  return {folder, output_bytes_, is_certain_ && output_is_raw_ ? output_bytes_ : 0,
          std::move(remedy)};
}

std::vector<SpaceNeed> SpaceCheck::needs_of(const OutputFile& output) const {
  if (bytes_ == 0 || output.is_stream()) return {};
  const SpaceNeed draft = result_in(output.draft_folder(), output_remedy());
  return {draft,
          {output.target(), space_to_publish(output, draft.bytes),
           space_to_publish(output, draft.least_bytes), output_remedy()}};
}

SpaceNeed SpaceCheck::runs_in(const std::string& folder, std::string remedy) const {
  return {folder, bytes_, least_run_bytes(bytes_), std::move(remedy)};
}

void SpaceCheck::check_output(const OutputFile& output) const {
  const std::vector<SpaceNeed> needs = needs_of(output);
  if (!needs.empty() && needs.front().least_bytes > file_size_limit())
    output.file().fail(EFBIG, "write");
  check_space(needs, notes_to(options_));
}

void SpaceCheck::check_output(const std::string& folder) const {
  if (bytes_ > 0) check_space(std::array{result_in(folder, output_remedy())}, notes_to(options_));
}

void SpaceCheck::check_spill(Plan& plan, std::vector<std::string>& folders,
                             const std::optional<std::string>& output_folder) const {
  const u64 spilled = bytes_ - std::min(bytes_, plan.run_memory_bytes());
  if (plan.expects_one_batch() || bytes_ <= plan.batch_bytes || spilled == 0 || workload_.has_limit)
    return;

  SpillSpace space(folders, output_folder);
  if (space.holds_output && !space.output_gets_their_space &&
      free_space(output_folder.value_or("")) < output_bytes_ + spilled) {
    std::vector<std::string> others = folders;
    std::erase_if(others, [&](const std::string& folder) {
      return share_file_system(folder, output_folder.value_or(""));
    });
    if (SpillSpace apart(others, output_folder); apart.free_bytes >= spilled) {
      folders = std::move(others);
      space = std::move(apart);
    }
  }
  const std::string remedy = options_.resume_dir()
                                 ? "choose another folder for " + mention(Setting::kResumeDir)
                                 : "choose another folder with " + mention(Setting::kTempDir);
  SpaceNeed need{space.name, spilled, least_run_bytes(spilled), remedy};
  if (!space.frees_merged_runs) need.bytes *= forecast_merge(plan, workload_.sample, bytes_).passes;
  if (space.holds_output && !space.output_gets_their_space) {
    const SpaceNeed output = result_in(space.name, remedy);
    need.bytes += output.bytes;
    need.least_bytes += output.least_bytes;
    need.remedy = "its file system cannot free runs as they are merged; " + need.remedy;
  }
  if (space.free_bytes < need.bytes && plan.budget.compression == SpillCompression::kAuto)
    plan.budget.compression = SpillCompression::kZstd;
  // Runs free their space a little after the output needs it, so add a margin. A shortage for the
  // output alone has been reported already.
  if (space.output_gets_their_space && space.free_bytes >= output_bytes_)
    need.bytes = std::max(need.bytes, output_bytes_ + spilled / folders.size() / 8);
  check_space(need, space.free_bytes, notes_to(options_));
}

u64 SpaceCheck::least_run_bytes(u64 bytes) const {
  if (!is_certain_ || bytes == 0) return 0;
  if (options_.spill_compression() == SpillCompression::kNone) return bytes;
  std::vector<u8> room(sample_.size() / 10 * 9);
  if (BlockCodec().compress(sample_, room, {.level = tuning::kSpillZstdLevel})) return 0;
  // Even random records shrink once they are sorted, as neighbours share a few bytes of their keys.
  constexpr u64 kSharedBytes = 4;
  return bytes - std::min(bytes, kSharedBytes * workload_.sample.scaled_to(bytes).records);
}

}  // namespace gpusort
