#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "job/execution.hpp"
#include "layout/layout_compiler.hpp"
#include "output/verifier.hpp"

namespace gpusort {

/// What a Sorter keeps for its whole life.
struct StageSettings {
  StageSettings(LayoutCompiler chosen_layout, Options chosen_options);

  const Options options;
  const Budget budget;
  const LayoutCompiler layout;
  const std::vector<std::string> temp_dirs;
  std::atomic<bool>& cancelled = *options.cancel_flag();
  StageClock clock;
  MemoryMeter host_memory;
};

/// The pipeline behind a Sorter, planned from the first records. One thread at a time.
class SpillStage {
 public:
  /// Consumes the header in `head`, but none of its records. `has_all` says that no more records
  /// follow, and `is_on_gpu` that the records come from a GPU.
  SpillStage(StageSettings& settings, Bytes head, bool has_all, bool is_on_gpu);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] Bytes header() const { return header_; }
  [[nodiscard]] const Entry& first_entry() const { return first_entry_; }
  /// The bytes of `head` that were not records.
  [[nodiscard]] u64 skipped_bytes() const { return skipped_bytes_; }
  [[nodiscard]] Session& session() { return execution_->session(); }
  [[nodiscard]] Pipeline& pipeline() { return execution_->pipeline(); }
  void push(Lease piece) { execution_->push(std::move(piece), verifier()); }
  /// Null unless the options ask for verification.
  [[nodiscard]] Verifier* verifier() { return verifier_.get(); }
  /// Whether records can go between the backend and a GPU's memory without the host seeing them.
  [[nodiscard]] bool bypasses_host() const {
    return execution_->plan().on_gpu() && execution_->session().workers.size() == 1 && !verifier_;
  }

  void report(Stats& stats) const { execution_->report(stats); }

 private:
  Schema schema_;
  std::vector<u8> header_;
  Entry first_entry_;
  u64 skipped_bytes_ = 0;
  std::vector<Origin> origins_;
  Job job_;
  Journal journal_;  // The base Journal records nothing.
  Io io_;
  std::unique_ptr<Verifier> verifier_;
  std::unique_ptr<Execution> execution_;
};

}  // namespace gpusort
