#include "cluster/task.hpp"

#include <algorithm>

#include "base/machine.hpp"
#include "base/mention.hpp"
#include "base/notes.hpp"
#include "cluster/step_jobs.hpp"
#include "gpusort/text.hpp"
#include "input/findings.hpp"
#include "io/folder.hpp"
#include "io/output_file.hpp"
#include "job/first_release.hpp"
#include "run/resume/file_stamp.hpp"

namespace gpusort {
namespace {

SortIdentity identify_shareable(const FileRequest& request) {
  check_shareable(request);
  return identify(request, Setting::kWorkDir);
}

}  // namespace

std::string mention_task(const char* step, ClusterSort::Part part) {
  return mention(Setting::kStep, step) + ' ' +
         mention(Setting::kPart, std::to_string(part.index) + '/' + std::to_string(part.count));
}

void check_shareable(const FileRequest& request) {
  const auto forbid = [](bool is_given, const std::string& message) {
    if (is_given) throw Error(ErrorCode::kInvalidArgument, message);
  };
  forbid(LayoutCompiler(request.layout).has_limit(),
         mention(Setting::kLimit) + " does not go with steps; one machine can do that sort");
  forbid(request.options.resume_dir().has_value(),
         mention(Setting::kResumeDir) +
             " does not go with steps, which keep their progress in the folder of " +
             mention(Setting::kWorkDir));
  if (split_names_of(request) || request.output.ends_with('/')) return;
  const std::optional<struct stat> status =
      request.output == "-" ? std::nullopt : status_of(request.output);
  forbid(status && S_ISDIR(status->st_mode),
         printable(request.output) +
             ": it is a folder; end its name with a slash to have parts written there");
  forbid(!output_folder(request.output), "steps need an output that all machines reach; give " +
                                             mention(Setting::kOutput, "FILE") + " or " +
                                             mention(Setting::kOutput, "FOLDER/"));
}

Task::Task(const FileRequest& request, const std::string& work_dir, const Counts& counts)
    : request_(request),
      split_names_(split_names_of(request)),
      wanted_(identify_shareable(request)),
      folder_(work_dir) {
  if (request.output.ends_with('/'))
    part_folder_.emplace(request.output).check_old_parts(request.inputs);
  if (!has_begun()) return;
  const auto [parts, slices] = counts;

  // Read the end receipt last, since the other receipts are removed only after it is published.
  const std::optional<JoinReceipt> joined = folder_.find(join_receipt());
  const bool is_renamed = joined && output_stamps() == std::vector{joined->result};
  const bool is_copying = joined && folder_.find(copy_receipt());
  const std::optional<EndReceipt> end = folder_.find(end_receipt());
  if (is_renamed || is_copying || end) overwritten_.inputs = sort().inputs_in_place;
  if (is_copying && !end) overwritten_.copy_bytes = joined->result.size;

  const std::optional<std::string> reason = objection_to_sort();
  if (!end) {
    if (reason) folder_.refuse(*reason);
    is_unconcluded_ = is_renamed && !is_copying;
  } else if (reason || !is_output_of(*end) || parts.value_or(sort().parts) != sort().parts) {
    follows_another_ = true;
    overwritten_ = {};
    folder_.move_on();
  } else if (part_folder_ && slices) {
    require_count("merge", *slices, end->outputs.size());
  }
}

bool Task::is_output_of(const EndReceipt& end) const {
  const std::vector<FileStamp> stamps = output_stamps();
  return stamps == end.outputs || stamps == std::vector{end.result};
}

std::string Task::way_to_start_over() const {
  return "remove " + printable(folder_.home()) + " to start over";
}

std::optional<std::string> Task::objection_to_sort() const {
  return objection(sort().identity, wanted_, request_, overwritten_, way_to_start_over());
}

const SortReceipt& Task::sort() const {
  if (const std::optional<SortReceipt>& sort = folder_.sort()) return *sort;
  folder_.refuse(
      std::string(follows_another_
                      ? "its sort has finished, and was another or has had its files changed since"
                      : "no sort has begun in it") +
      "; begin with " + mention(Setting::kStep, "runs"));
}

bool Task::has_finished() const { return has_begun() && folder_.find(end_receipt()); }

void Task::require_folder() const {
  if (folder_.is_given_up()) folder_.refuse("the sort of this step was removed while it ran");
}

void Task::confirm() const {
  const Task now(request_, folder_.root(), {});  // This throws if an input has changed.
  if (now.folder_.path() != folder_.path() || now.has_finished())
    folder_.refuse("the sort of this step has ended while it ran");
}

void Task::replace_if_outdated() {
  if (!has_begun() || has_revision(sort().findings) || folder_.find(join_receipt())) return;
  const Budget budget = task_budget(request_.options);
  const FileRequest begun{
      request_.inputs, request_.output,
      layout_as_begun(sort().identity, wanted_,
                      {request_.inputs, request_.output, request_.layout, quiet_}),
      quiet_};
  const Source source(begun.inputs, begun.output, begun.layout, quiet_, budget, Opening::kInShares);
  if (source.preamble().key_revision() == 0) return;
  if (findings_of_first_release(source) == sort().findings &&
      has_keys_of_first_release(begun, budget))
    return;

  give_note(request_.options,
            "starting over: release 0.1 has ordered the stored runs by other keys");
  SortReceipt next = sort();
  next.identity.token = draw_token();
  next.findings = source.findings();
  if (part_folder_) try_remove_all(slice_folder());
  folder_.move_on();
  folder_.begin(std::move(next));
}

std::unique_ptr<Source> Task::open_source(const Budget& budget, u64 parts, bool gives_notes) {
  if (!overwritten_.inputs.empty() && wanted_.inputs != sort().identity.inputs) {
    folder_.refuse(printable(request_.output) +
                   " may be half replaced by the result, so this part cannot be made again");
  }
  const Layout layout =
      has_begun() ? layout_as_begun(sort().identity, wanted_, request_) : request_.layout;
  auto source =
      std::make_unique<Source>(request_.inputs, request_.output, layout,
                               gives_notes ? request_.options : quiet_, budget, Opening::kInShares);
  if (parts > 0) {
    require_folder();
    wanted_.token = draw_token();
    folder_.begin({wanted_, parts, source->schema().syntax.random_seed, source->findings(),
                   inputs_in_place(request_)});
  }
  if (const std::optional<std::string> reason = objection_to_sort()) folder_.refuse(*reason);
  source->adopt(sort().findings, sort().random_seed);
  return source;
}

void Task::require_count(const char* step, u64 count, u64 first_count) const {
  if (count == first_count) return;
  const bool needs_folder = overwritten_.copy_bytes.has_value();
  folder_.refuse(std::string("its step ") + step + " has " + std::to_string(first_count) +
                 " parts; give " + mention(Setting::kPart, "I/" + std::to_string(first_count)) +
                 (needs_folder ? "" : ", or " + way_to_start_over()));
}

void Task::refuse_missing(const char* step, ClusterSort::Part part) const {
  folder_.refuse("a part is still to do; run " + mention_task(step, part) + " first");
}

std::vector<PartReceipt> Task::parts() const {
  std::vector<PartReceipt> parts;
  InputMark reached;
  for (u64 i = 0; i < sort().parts; ++i) {
    std::optional<PartReceipt> part = folder_.find(part_receipt(i));
    if (!part) refuse_missing("runs", {i, sort().parts});
    const bool is_last = i + 1 == sort().parts;
    if (part->share.begin != reached ||
        (is_last && part->share.end != InputMark{request_.inputs.size()})) {
      throw Error(ErrorCode::kCorruption, printable(folder_.path(part_receipt(i).name)) +
                                              ": its share of the inputs does not meet its "
                                              "neighbour's; remove it, and run the steps again");
    }
    reached = part->share.end;
    parts.push_back(std::move(*part));
  }
  return parts;
}

std::optional<SliceReceipt> Task::find_slice(u64 index, u64 runs_hash) const {
  std::optional<SliceReceipt> slice = folder_.find(slice_receipt(index));
  if (!slice || slice->runs_hash != runs_hash) return std::nullopt;
  const std::optional<struct stat> file = status_if_present(slice_path(index, slice->attempt));
  return file && static_cast<u64>(file->st_size) == slice->counts.bytes_out ? slice : std::nullopt;
}

void Task::withdraw_slice(u64 index, const SliceReceipt& slice) const {
  remove_file(folder_.path(slice_receipt(index).name));
  remove_file(slice_path(index, slice.attempt));
}

std::string Task::slice_folder() const {
  if (split_names_) return split_names_->folder() + '/' + partial_output_name(sort().identity);
  return part_folder_ ? part_folder_->hidden_folder(sort().identity) : folder_.path();
}

std::string Task::slice_path(u64 index, u64 attempt) const {
  return slice_folder() + '/' + slice_receipt(index).file(attempt, kDataSuffix);
}

std::vector<FileStamp> Task::output_stamps() const {
  std::vector<FileStamp> stamps;
  for (const std::string& path : split_names_   ? split_names_->matches()
                                 : part_folder_ ? part_folder_->parts()
                                                : std::vector{request_.output}) {
    if (const std::optional<File> file = File::open_if_present(path))
      stamps.push_back(stamp_of(*file));
  }
  // Each attempt at a split output writes files of its own, with the same bytes.
  if (split_names_) std::ranges::for_each(stamps, [](FileStamp& stamp) { stamp.modified = 0; });
  return stamps;
}

void Task::conclude() const {
  // The attempt that gave the output its name may have been killed before that was durable.
  if (is_unconcluded_) sync_folder(output_folder(request_.output).value_or("."));
  const FileStamp result = folder_.find(join_receipt()).value_or(JoinReceipt{}).result;
  folder_.propose(end_receipt(), {output_stamps(), result});
}

void Task::clear() const {
  if (part_folder_ || split_names_) try_remove_all(slice_folder());
  folder_.clear();
}

}  // namespace gpusort
