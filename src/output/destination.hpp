#pragma once

#include <string>
#include <vector>

#include "output/publish.hpp"
#include "output/result_sink.hpp"
#include "run/resume_folder.hpp"

namespace gpusort {

/// The output of a sort or a merge: its file, the sink that suits it, and `--verify`.
/// It must be destroyed before the ring whose pieces it takes.
class Destination {
 public:
  /// Throws now if `path` could not be written. The references must outlive it. With a `folder`, it
  /// goes on with the output that is recorded there.
  Destination(const std::string& path, const std::string& temp_dir, const Source& source,
              const Options& options, const Budget& budget, Io& io, ResumeFolder* folder = nullptr);

  [[nodiscard]] Sink& sink() { return result_.sink(); }
  [[nodiscard]] OutputFile& file() { return file_; }
  /// Null unless the options ask for it. The caller shows it the input.
  [[nodiscard]] Verifier* verifier() { return result_.verifier(); }

  /// Whether any of `folders` shares the output's file system.
  [[nodiscard]] bool shares_space_with(const std::vector<std::string>& folders);
  /// Starts to reserve the whole output, if its size is known by now.
  void reserve();

  /// What the sink must get first. All inputs must have been entered.
  [[nodiscard]] std::vector<u8> header() const;

  /// Whether what the sink has taken can outlast a crash. What has gone down a pipe cannot.
  [[nodiscard]] bool takes_checkpoints() const {
    return folder_ != nullptr && !file_.is_stream() && !result_.holds_back();
  }
  /// Once the sink is flushed: makes that durable.
  [[nodiscard]] OutputMark sync();

  /// Once the sink has finished: verifies the result and makes it the output. It takes the counts
  /// of what came out from `stats`, corrects the bytes to those stored, and adds the times. See
  /// Verifier.
  void commit(Stats& stats, u64 dropped_hash);

 private:
  /// Goes on with the output that `folder` records. Throws `kCorruption` if that is damaged.
  void resume(ResumeFolder& folder);
  void record_conclusion(const Stats& stats);

  const Source& source_;
  ResumeFolder* const folder_;
  StageClock& clock_;
  OutputFile file_;
  Publishing publishing_;
  std::optional<OutputMark> resumed_;
  ResultSink result_;
};

}  // namespace gpusort
