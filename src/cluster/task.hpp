// What the three steps have in common: joining their sort, and finding out how far it has come.
#pragma once

#include <memory>
#include <optional>

#include "cluster/part_folder.hpp"
#include "cluster/work_folder.hpp"
#include "gpusort/cluster.hpp"
#include "job/identity.hpp"
#include "output/name_pattern.hpp"

namespace gpusort {

/// The remedy in the message of a step that lacks disk space.
inline constexpr const char* kStepRemedy = "free some space, and run this step again";

/// Names a task in a message.
[[nodiscard]] std::string mention_task(const char* step, ClusterSort::Part part);

/// Throws for a request that tasks cannot share.
void check_shareable(const FileRequest& request);

/// One attempt at one step of a request, which must outlive it.
class Task {
 public:
  /// How many parts the step has, if it has any.
  struct Counts {
    std::optional<u64> parts;
    std::optional<u64> slices;
  };

  /// Throws if the folder belongs to another sort that has not finished. It writes nothing.
  Task(const FileRequest& request, const std::string& work_dir, const Counts& counts);

  [[nodiscard]] const FileRequest& request() const { return request_; }
  [[nodiscard]] const WorkFolder& folder() const { return folder_; }
  [[nodiscard]] const std::vector<FileStamp>& input_stamps() const { return wanted_.inputs; }
  /// Set if the output is a folder of parts.
  [[nodiscard]] const std::optional<PartFolder>& part_folder() const { return part_folder_; }
  /// Set if the output is split. Where a file ends depends on all records before it, so there are
  /// no slices, and the last step merges the runs itself.
  [[nodiscard]] const std::optional<NamePattern>& split_names() const { return split_names_; }

  [[nodiscard]] bool has_begun() const { return folder_.sort().has_value(); }
  /// Throws unless it `has_begun`.
  [[nodiscard]] const SortReceipt& sort() const;
  /// Whether the sort's output is published. Another task may publish it at any moment.
  [[nodiscard]] bool has_finished() const;
  /// Whether the result had been renamed to the output, and only the EndReceipt was missing.
  [[nodiscard]] bool is_unconcluded() const { return is_unconcluded_; }
  /// Throws if the sort has been removed since this attempt began.
  void require_folder() const;
  /// Looks at the folder and the inputs again, and throws if an input has changed or the sort has
  /// ended.
  void confirm() const;

  /// If release 0.1 began the sort, and ordered its runs by other keys, begins a sort in its place.
  void replace_if_outdated();

  /// Opens the inputs, with the findings of the sort's first task. If `parts` is above 0 and no
  /// sort has begun, this task begins one with that many parts. Only one task of a sort should set
  /// `gives_notes`.
  [[nodiscard]] std::unique_ptr<Source> open_source(const Budget& budget, u64 parts = 0,
                                                    bool gives_notes = false);

  /// Throws unless `count` equals `first_count`, the number of parts that the step's first task
  /// gave.
  void require_count(const char* step, u64 count, u64 first_count) const;
  /// Throws for a part of an earlier step that is still to do.
  [[noreturn]] void refuse_missing(const char* step, ClusterSort::Part part) const;

  /// The receipts of the runs step, in order. Throws if one is missing.
  [[nodiscard]] std::vector<PartReceipt> parts() const;
  /// Returns a slice's receipt. Returns nothing if the slice is missing, has the wrong size, or was
  /// merged from runs that have since been replaced.
  [[nodiscard]] std::optional<SliceReceipt> find_slice(u64 index, u64 runs_hash) const;
  /// Whether that slice is still to be merged.
  [[nodiscard]] bool needs_slice(u64 index, u64 runs_hash) const {
    return !split_names_ && !find_slice(index, runs_hash);
  }
  /// Removes an unusable slice, so that it is merged again.
  void withdraw_slice(u64 index, const SliceReceipt& slice) const;
  /// Where the files of slices lie, or the drafts of a split output.
  [[nodiscard]] std::string slice_folder() const;
  [[nodiscard]] std::string slice_path(u64 index, u64 attempt) const;

  /// The current stamps of the output's files.
  [[nodiscard]] std::vector<FileStamp> output_stamps() const;
  /// Records that the output is in place.
  void conclude() const;
  /// Once the sort has finished: frees the space of runs and slices.
  void clear() const;

 private:
  [[nodiscard]] bool is_output_of(const EndReceipt& end) const;
  [[nodiscard]] std::string way_to_start_over() const;
  [[nodiscard]] std::optional<std::string> objection_to_sort() const;

  const FileRequest& request_;
  const Options quiet_;
  std::optional<PartFolder> part_folder_;
  const std::optional<NamePattern> split_names_;
  SortIdentity wanted_;
  WorkFolder folder_;
  Overwritten overwritten_;
  bool is_unconcluded_ = false;
  bool follows_another_ = false;
};

// The steps, each in a file of its own. See ClusterSort.
[[nodiscard]] Stats run_runs_step(Task& task, ClusterSort::Part part);
[[nodiscard]] Stats run_merge_step(Task& task, ClusterSort::Part part);
[[nodiscard]] Stats run_finish_step(Task& task);

/// Where a sort has taken the place of an outdated one, nobody runs the steps again that were done
/// for that. So a later step does them: the missing runs, from part `first` on, and the missing
/// slices.
void catch_up_on_runs(Task& task, u64 first);
void catch_up_on_slices(Task& task);

/// What a step returns that has had nothing to do.
[[nodiscard]] inline Stats idle_stats() { return {.backend = "cpu", .io = "threads"}; }

}  // namespace gpusort
