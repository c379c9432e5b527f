#pragma once

#include <optional>
#include <string>

#include "io/file.hpp"
#include "run/marks.hpp"

namespace gpusort {

class OutputFile;
class PacketLog;
class SpillStore;

/// The data file and the index file of runs that outlive their sort. The sort appends to both.
struct RunFiles {
  File data;
  File index;
};

/// The storage of a sort's runs. It must be synced before a step that refers to them is recorded.
struct RunStorage {
  SpillStore& spill;
  PacketLog& index;
  u64 dropped_hash = 0;  ///< See Batch::dropped_hash. The sum so far.
};

/// Records each step of a sort durably. This base class is the journal of a plain sort, and records
/// nothing. One thread at a time.
class Journal {
 public:
  virtual ~Journal() = default;

  /// Whether a later attempt can go on from the steps. Then a run's space must be kept until its
  /// merge is recorded.
  [[nodiscard]] virtual bool is_durable() const { return false; }
  /// Where earlier attempts have stopped.
  [[nodiscard]] virtual Checkpoint recover() const { return {}; }
  /// Takes what was detected in the inputs, the `findings`. Throws `kCorruption` if the stored runs
  /// were made with different findings.
  virtual void check_findings(Bytes /*findings*/) {}
  /// Whether it has runs that were made with `findings`.
  [[nodiscard]] virtual bool has_findings(Bytes /*findings*/) const { return false; }

  /// Returns the files for durable runs. If there are none, runs go to memory and temporary files.
  [[nodiscard]] virtual std::optional<RunFiles> open_run_files() { return std::nullopt; }
  /// `next` is the first record that is in no run yet.
  virtual void record_run(const RunStorage& /*storage*/, const Run& /*run*/,
                          const InputMark& /*next*/, u64 /*records_in*/) {}
  virtual void record_input_end(const RunStorage& /*storage*/, u64 /*records_in*/) {}
  virtual void record_window(const RunStorage& /*storage*/, const MergeMark& /*mark*/) {}
  /// A merge into a run has ended.
  virtual void record_merge(const RunStorage& /*storage*/, const MergeMark& /*mark*/) {}

  /// The `lasting_path` for OutputFile. Empty unless the draft of `output` must outlive a failure.
  [[nodiscard]] virtual std::string lasting_path(const std::string& /*output*/) const { return {}; }
  /// Truncates the draft to its durable bytes. If the last merge had begun, returns its mark, with
  /// the CRC of those bytes. Throws `kCorruption` if the draft is damaged.
  [[nodiscard]] virtual std::optional<MergeMark> reopen_output(OutputFile& /*output*/) {
    return std::nullopt;
  }
  /// The draft is whole, and should have this `crc`.
  virtual void record_output(const File& /*draft*/, u64 /*crc*/, u64 /*records_in*/,
                             u64 /*records_out*/) {}
  /// The draft is about to be copied over the old output.
  virtual void record_copy() {}
  /// Throws if this attempt may no longer change the output.
  virtual void confirm() const {}
};

/// Throws for runs that were stored by a release which detects something else in the same inputs.
[[noreturn]] void throw_other_reading();

}  // namespace gpusort
