#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "gpusort/stats.hpp"
#include "output/draft_folder.hpp"
#include "output/result_sink.hpp"
#include "pipeline/output_writer.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/splitter.hpp"

namespace gpusort {

/// As Destination, for an output that is split into files. Each is written as a cluster's part file
/// is, and several at once. It must be destroyed before the session whose batches it takes.
class SplitDestination {
 public:
  /// The references must outlive it.
  SplitDestination(const std::string& pattern, std::string temp_dir, const Source& source,
                   const Options& options, const Budget& budget, Io& io, DraftFolder::Setup drafts);
  /// For a sort on one machine.
  SplitDestination(const std::string& pattern, std::string temp_dir, const Source& source,
                   const Options& options, const Budget& budget, Io& io, Journal& journal);
  SplitDestination(const SplitDestination&) = delete;
  SplitDestination& operator=(const SplitDestination&) = delete;
  ~SplitDestination() { is_abandoned_ = true; }

  [[nodiscard]] std::optional<std::string> draft_folder() const { return pattern_.folder(); }
  /// As those of Destination. They act only on a tmpfs with ample room, where the files' sizes can
  /// be estimated.
  void reserve();
  void reserve_unless_beside(const std::vector<std::string>& /*folders*/) { reserve(); }
  /// `sample` is of typical records.
  void expect(const Volume& sample) { sample_ = sample; }
  void follow(const Plan& plan);
  [[nodiscard]] Verifier* verifier() { return verifier_.get(); }

  /// Writes the result of a pipeline that has finished, and returns the stored size of all files.
  /// There are no checkpoints, so a resumed sort writes all files again.
  [[nodiscard]] u64 write(Session& session, Pipeline& pipeline);
  /// As Destination::commit.
  void commit(Stats& stats, u64 dropped_hash);

 private:
  /// A file that is being written. Its lane does all its work, in order.
  struct OpenFile {
    OpenFile(File draft, ThreadPool& thread) : file(std::move(draft)), lane(thread) {}

    File file;
    ThreadPool& lane;
    std::unique_ptr<ResultSink> result;
    std::unique_ptr<OutputWriter> writer;
    u64 records = 0;
    u64 stored_bytes = 0;
    TaskGroup appending;
    TaskGroup ending;
  };

  [[nodiscard]] u64 files_at_once(const Plan& plan) const;
  void append(Session& session, Batch& batch);
  [[nodiscard]] std::string label_at(Batch& batch, u32 rank) const;
  /// Throws for a name that cannot be had.
  void check_name(const std::string& label);
  void open(Session& session, const std::string& label, bool is_small);
  /// Starts to end the newest file, and waits until at most `left` files are open.
  void close(Session& session, u64 left);
  /// As TaskGroup::wait, and it reports progress meanwhile.
  void wait_for(Session& session, TaskGroup& group);

  const std::string& name_;
  const std::string temp_dir_;
  const Source& source_;
  const Options& options_;
  const Budget& budget_;
  Io& io_;
  const SplitRule& rule_;
  const NamePattern pattern_;
  DraftFolder drafts_;
  Splitter splitter_;
  std::unique_ptr<Verifier> verifier_;
  const char* compressor_name_ = "none";
  u64 files_ = 0;
  bool has_noted_name_ = false;
  Volume sample_;
  u64 total_bytes_ = 0;
  std::atomic<u64> written_bytes_ = 0;
  u64 stored_bytes_ = 0;
  Budget file_budget_;  // Each open file's share of the threads.
  std::atomic<bool> is_abandoned_ = false;
  std::deque<ThreadPool> lanes_;
  std::deque<OpenFile> open_;
};

}  // namespace gpusort
