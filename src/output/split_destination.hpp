#pragma once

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
/// is. It must be destroyed before the session whose batches it takes.
class SplitDestination {
 public:
  /// The references must outlive it.
  SplitDestination(const std::string& pattern, std::string temp_dir, const Source& source,
                   const Options& options, const Budget& budget, Io& io, DraftFolder::Setup drafts);
  /// For a sort on one machine.
  SplitDestination(const std::string& pattern, std::string temp_dir, const Source& source,
                   const Options& options, const Budget& budget, Io& io, Journal& journal);

  [[nodiscard]] std::optional<std::string> draft_folder() const { return pattern_.folder(); }
  /// The files reserve their space as they are written, so these two do nothing.
  void reserve() {}
  void reserve_unless_beside(const std::vector<std::string>& /*folders*/) {}
  void follow(const Plan& plan);
  [[nodiscard]] Verifier* verifier() { return verifier_.get(); }

  /// Writes the result of a pipeline that has finished, and returns the stored size of all files.
  /// There are no checkpoints, so a resumed sort writes all files again.
  [[nodiscard]] u64 write(Session& session, Pipeline& pipeline);
  /// As Destination::commit.
  void commit(Stats& stats, u64 dropped_hash);

 private:
  /// The file that is being written.
  struct OpenFile {
    File file;
    std::unique_ptr<ResultSink> result;
    std::unique_ptr<OutputWriter> writer;
    u64 records = 0;
  };

  void append(Session& session, Batch& batch);
  [[nodiscard]] std::string label_at(Batch& batch, u32 rank) const;
  /// Throws for a name that cannot be had.
  void check_name(const std::string& label);
  void open(Session& session, const std::string& label, bool is_small);
  void close();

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
  Progress progress_{Progress::Phase::kWriting};  // Up to the start of the open file.
  u64 stored_bytes_ = 0;
  std::unique_ptr<OpenFile> open_;
};

}  // namespace gpusort
