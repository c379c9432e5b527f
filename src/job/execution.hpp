#pragma once

#include <functional>
#include <memory>

#include "job/head_start.hpp"
#include "job/job.hpp"
#include "job/loops.hpp"
#include "output/verifier.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/resources.hpp"

namespace gpusort {

/// A plan, and the threads, backends and pipeline that follow it. One thread at a time.
class Execution {
 public:
  /// Everything that a Setup refers to must outlive the Execution.
  struct Setup {
    Io& io;
    MemoryMeter& host_memory;
    Journal& journal;
    const std::vector<Origin>& origins;  ///< See RowGuard.
    HeadStart* reader = nullptr;         ///< Set if the job reads files.
  };

  /// Prepares `job`, which must outlive the result, and starts on its backend. If a GPU fails to
  /// start, it falls back as `retry_on_cpu` does. `review` is called with each plan before it is
  /// used, and may change its spill compression.
  [[nodiscard]] static std::unique_ptr<Execution> start(
      Job& job, const Setup& setup, const std::function<void(Plan&)>& review = [](Plan&) {});

  Execution(const Job& job, const Setup& setup, Plan plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] Pipeline& pipeline() { return pipeline_; }

  /// Takes the next piece of the input, and shows it to `verifier` unless that is null.
  void push(Lease piece, Verifier* verifier);
  /// Pushes all that the setup's reader has.
  void push_all(const Progress& start, Verifier* verifier);
  /// Once the pipeline has finished: writes `header` and the result to `sink`, and returns their
  /// size. It calls `after_batch` after each window.
  u64 write_to(
      Sink& sink, Bytes header,
      const std::function<void(OutputWriter&)>& after_batch = [](OutputWriter&) {});

  void report(Stats& stats) const;

 private:
  const Plan plan_;
  const Setup setup_;
  Resources resources_;
  Session session_;
  Pipeline pipeline_;
};

}  // namespace gpusort
