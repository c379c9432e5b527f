#pragma once

#include "run/journal.hpp"
#include "run/resume/resume_folder.hpp"

namespace gpusort {

/// The journal of a sort that can be resumed. Each step is synced to the manifest of a folder,
/// which must outlive this.
class ResumeJournal final : public Journal {
 public:
  explicit ResumeJournal(ResumeFolder& folder) : folder_(folder), manifest_(folder.manifest()) {}

  [[nodiscard]] bool is_durable() const override { return true; }
  [[nodiscard]] Checkpoint recover() const override { return manifest_.checkpoint; }
  void check_findings(Bytes findings) override;
  [[nodiscard]] bool has_findings(Bytes findings) const override;

  [[nodiscard]] std::optional<RunFiles> open_run_files() override { return folder_.open_runs(); }
  void record_run(const RunStorage& storage, const Run& run, const InputMark& next,
                  u64 records_in) override;
  void record_input_end(const RunStorage& storage, u64 records_in) override;
  void record_window(const RunStorage& storage, const MergeMark& mark) override;
  void record_merge(const RunStorage& storage, const MergeMark& mark) override;

  [[nodiscard]] std::string lasting_path(const std::string& output) const override;
  [[nodiscard]] std::optional<MergeMark> reopen_output(OutputFile& output) override;
  void record_output(const File& draft, u64 crc, u64 records_in, u64 records_out) override;
  void record_copy() override { folder_.record(Manifest::Step::kCopying); }
  void confirm() const override { folder_.require_lock(); }

  [[noreturn]] void refuse_stream() const {
    folder_.refuse("its output was a file, and is now a pipe or a device");
  }

 private:
  /// Makes the runs so far durable, and then the step.
  void record(const RunStorage& storage, Manifest::Step step, const Run& run = {});

  ResumeFolder& folder_;
  Manifest& manifest_;
};

}  // namespace gpusort
