// The first step of every driver: from what was asked for to a plan. A forecast takes the same
// step, and so shows the plan that the sort then follows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpusort/layout.hpp"
#include "gpusort/options.hpp"
#include "input/source.hpp"
#include "output/name_pattern.hpp"
#include "plan/plan.hpp"

namespace gpusort {

/// What a call on files was asked for.
struct FileRequest {
  const std::vector<std::string>& inputs;
  const std::string& output;
  Layout layout;
  Options options;
};

/// The first step of a call that writes files: it checks that the layout can be had in that `use`,
/// and replaces each folder among the inputs by its files.
class ListedRequest {
 public:
  ListedRequest(FileRequest given, Use use, const std::string& work_dir = {});
  ListedRequest(const ListedRequest&) = delete;
  ListedRequest& operator=(const ListedRequest&) = delete;

  [[nodiscard]] FileRequest& get() { return request_; }

 private:
  // Unset without a folder, since a copy of a long list takes memory.
  const std::optional<std::vector<std::string>> listed_;
  FileRequest request_;
};

/// Whether a failed attempt can be repeated: all inputs and the output are files, not streams.
[[nodiscard]] bool can_repeat(const FileRequest& request);

/// The names of the output's files, if it is split.
[[nodiscard]] std::optional<NamePattern> split_names_of(const FileRequest& request);

/// All that a driver's plan depends on.
struct Job {
  Options options;
  const Schema& schema;
  Budget budget;  ///< The whole memory cap, from `host_budget`.
  std::vector<std::string> temp_dirs;
  Workload workload;
  /// Memory for helpers of the sort, such as codecs. The verifier is not counted.
  u64 side_bytes = 0;
  u64 held_bytes = 0;                  ///< See Budget.
  u64 tmpfs_bytes = 0;                 ///< The memory that the job's files will take on a tmpfs.
  const Chunking* chunking = nullptr;  ///< Set if a GPU could compress the output.
  /// Whether a decoder reads what it has put in the ring, which then cannot be write-combined.
  bool reads_pieces_back = false;
};

/// The job of reading `source`, with no workload yet.
[[nodiscard]] Job reading_job(const Options& options, const Source& source, const Budget& budget,
                              std::vector<std::string> temp_dirs);
/// As `reading_job`, for a driver that also writes the output `path`.
[[nodiscard]] Job writing_job(const Options& options, const Source& source, const Budget& budget,
                              std::vector<std::string> temp_dirs, const std::string& path);

/// Sets the job's `workload`. The job will write `file_bytes` to its temporary folders and to
/// `output_folder`, if given, which takes memory if one of them is a tmpfs.
void set_workload(Job& job, const Source& source, const Workload& workload, u64 file_bytes,
                  const std::optional<std::string>& output_folder);

/// Sets the workload of a job that passes through its inputs without sorting them, with the
/// `effort` of Workload. It reads no sample from a pipe, which could block. Under `kAuto` it
/// gives pipes and compressed inputs to the CPU, which keeps up with them.
void set_passing_workload(Job& job, Source& source, double effort);

/// What is left of the job's budget to sort, merge or check with.
[[nodiscard]] Budget working_budget(const Job& job);

/// Whether `prepare` will start a GPU.
[[nodiscard]] bool wants_gpu(const Job& job);

/// Chooses the backend, and returns the working budget with that backend's share. Throws `kGpu` if
/// the chosen GPU does not start; see `retry_on_cpu`. `read_ahead` is the memory that already holds
/// input.
[[nodiscard]] Budget backend_budget(const Job& job, u64 read_ahead = 0);

/// Plans a sort within the `backend_budget`.
[[nodiscard]] Plan prepare(const Job& job, u64 read_ahead = 0);

}  // namespace gpusort
