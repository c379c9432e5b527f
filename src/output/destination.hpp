#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpusort/stats.hpp"
#include "output/publish.hpp"
#include "output/result_sink.hpp"
#include "run/journal.hpp"

namespace gpusort {

/// Calls `publishing`, and then adds the times to `stats`, which cannot fail.
void publish_and_time(StageClock& clock, Stats& stats, const std::function<void()>& publishing);

/// The output of a sort or a merge: its file, the sink that suits it, and its verifier.
/// It must be destroyed before the ring whose pieces it takes.
class Destination {
 public:
  /// Throws now if `path` could not be written. It goes on with the output that `journal` has
  /// recorded, if any. The references must outlive it.
  Destination(const std::string& path, const std::string& temp_dir, const Source& source,
              const Options& options, const Budget& budget, Io& io, Journal& journal);

  /// As ResultSink::follow.
  void follow(const Plan& plan) { result_.follow(plan); }

  [[nodiscard]] Sink& sink() { return result_.sink(); }
  [[nodiscard]] const OutputFile& file() const { return file_; }
  /// Null unless the options ask for verification. The caller must feed it the input.
  [[nodiscard]] Verifier* verifier() { return result_.verifier(); }

  /// Where the output's data lies, unless it is a stream.
  [[nodiscard]] std::optional<std::string> draft_folder() const {
    return file_.is_stream() ? std::nullopt : std::optional(file_.draft_folder());
  }
  void expect(const Volume& /*sample*/) {}
  /// Starts to reserve the whole output, if its size is known by now.
  void reserve();
  /// Likewise, unless one of `folders` shares the output's file system. A tmpfs with ample room
  /// may be shared.
  void reserve_unless_beside(const std::vector<std::string>& folders);

  /// The header, which must be written to the sink first. All inputs must have been entered.
  [[nodiscard]] std::vector<u8> header() const;

  /// Whether the output written so far can survive a crash. Output sent down a pipe cannot.
  [[nodiscard]] bool takes_checkpoints() const {
    return journal_.is_durable() && !file_.is_stream() && !result_.holds_back();
  }
  /// Makes the output so far durable: the `bytes` written to the sink, which must be flushed.
  [[nodiscard]] OutputMark sync(u64 bytes);

  /// Once the sink has finished: verifies the result and publishes it. It reads the output's counts
  /// from `stats`, sets `bytes_out` to the stored size, and adds the times. See Verifier for
  /// `dropped_hash`.
  void commit(Stats& stats, u64 dropped_hash);

 private:
  [[nodiscard]] u64 earlier_bytes() const { return resumed_ ? resumed_->output.bytes : 0; }

  const Source& source_;
  Journal& journal_;
  StageClock& clock_;
  OutputFile file_;
  Publishing publishing_;
  const std::optional<MergeMark> resumed_;
  ResultSink result_;
};

}  // namespace gpusort
