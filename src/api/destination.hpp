#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/source.hpp"
#include "api/verifier.hpp"
#include "io/output_file.hpp"
#include "io/sink.hpp"

namespace gpusort {

/// The output of a sort or a merge: its file, the sink that suits it, and `--verify`.
/// It must be destroyed before the ring whose pieces it takes.
class Destination {
 public:
  /// Throws now if `path` could not be written. The references must outlive it.
  Destination(const std::string& path, const std::string& temp_dir, const Source& source,
              const Options& options, const Budget& budget, Io& io);

  [[nodiscard]] Sink& sink() { return *sink_; }
  /// Null unless the options ask for it. The caller shows it the input.
  [[nodiscard]] Verifier* verifier() { return verifier_.get(); }

  /// Whether any of `folders` shares the output's file system.
  [[nodiscard]] bool shares_space_with(const std::vector<std::string>& folders);
  /// Starts to reserve the whole output, if its size is known by now.
  void reserve();
  /// Once the sink has finished: verifies the result and makes it the output. See Verifier.
  void commit(u64 dropped_hash);

 private:
  const Source& source_;
  const bool sync_;
  StageClock& clock_;
  OutputFile file_;
  std::unique_ptr<Verifier> verifier_;
  std::unique_ptr<Sink> sink_;
};

}  // namespace gpusort
