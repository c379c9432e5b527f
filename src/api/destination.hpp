#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/encoding_sink.hpp"
#include "api/source.hpp"
#include "api/spool.hpp"
#include "api/verifier.hpp"
#include "io/output_file.hpp"
#include "run/resume_folder.hpp"

namespace gpusort {

/// Returns what is left of `budget` beside the decoders of `source`, and all that a Destination at
/// `path` needs.
[[nodiscard]] Budget budget_beside_files(Budget budget, const Source& source,
                                         const std::string& path, const Options& options);

/// The name of the output while it grows, in a sort that can be resumed.
[[nodiscard]] std::string partial_output_name(const SortIdentity& identity);

/// The output of a sort or a merge: its file, the sink that suits it, and `--verify`.
/// It must be destroyed before the ring whose pieces it takes.
class Destination {
 public:
  /// Throws now if `path` could not be written. The references must outlive it. With a `folder`, it
  /// goes on with the output that is recorded there.
  Destination(const std::string& path, const std::string& temp_dir, const Source& source,
              const Options& options, const Budget& budget, Io& io, ResumeFolder* folder = nullptr);

  [[nodiscard]] Sink& sink() { return *sink_; }
  [[nodiscard]] OutputFile& file() { return file_; }
  /// Null unless the options ask for it. The caller shows it the input.
  [[nodiscard]] Verifier* verifier() { return verifier_.get(); }

  /// Whether any of `folders` shares the output's file system.
  [[nodiscard]] bool shares_space_with(const std::vector<std::string>& folders);
  /// Starts to reserve the whole output, if its size is known by now.
  void reserve();

  /// What the sink must get first. All inputs must have been entered.
  [[nodiscard]] std::vector<u8> header() const;

  /// Whether what the sink has taken can outlast a crash. What has gone down a pipe cannot.
  [[nodiscard]] bool takes_checkpoints() const {
    return folder_ != nullptr && !file_.is_stream() && spool_ == nullptr;
  }
  /// Once the sink is flushed: makes that durable, and returns its size as stored.
  [[nodiscard]] u64 sync();

  /// Once the sink has finished: verifies the result and makes it the output. It takes the counts
  /// of what came out from `stats`, corrects the bytes to those stored, and adds the times. See
  /// Verifier.
  void commit(Stats& stats, u64 dropped_hash);

 private:
  [[nodiscard]] bool header_is_known_last() const {
    return source_.preamble().stated_records() && source_.schema().duplicates != Duplicates::kKeep;
  }
  [[nodiscard]] std::unique_ptr<Sink> make_sink(const std::string& path, const Budget& budget,
                                                Io& io);

  const Source& source_;
  ResumeFolder* const folder_;
  const bool sync_;
  StageClock& clock_;
  OutputFile file_;
  std::optional<MergeMark> resumed_;
  std::unique_ptr<Verifier> verifier_;
  EncodingSink* encoder_ = nullptr;  // These two are links of the sink's chain, if it has them.
  Spool* spool_ = nullptr;
  std::unique_ptr<Sink> sink_;
};

}  // namespace gpusort
