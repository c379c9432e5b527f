#pragma once

#include <optional>
#include <string>

#include "io/file.hpp"
#include "run/marks.hpp"

namespace gpusort {

class OutputFile;
class PacketLog;
class SpillStore;

/// The two files of runs that outlast their sort. It goes on at their ends.
struct RunFiles {
  File data;
  File index;
};

/// What holds a sort's runs, and so must be synced before a step that speaks of them.
struct RunStorage {
  SpillStore& spill;
  PacketLog& index;
  u64 dropped_hash = 0;  ///< See Batch::dropped_hash. The sum so far.
};

/// Is told of each step of a sort, and makes it durable. This class itself is the journal of a
/// plain sort, which keeps nothing. One thread at a time.
class Journal {
 public:
  virtual ~Journal() = default;

  /// Whether a later attempt can go on from the steps. Then a run's space must be kept until its
  /// merge is recorded, and the output must be written in order.
  [[nodiscard]] virtual bool is_durable() const { return false; }
  /// Where earlier attempts have stopped.
  [[nodiscard]] virtual Checkpoint recover() const { return {}; }
  /// Takes what was detected in the inputs. Throws `kCorruption` if the runs so far were made for
  /// other findings.
  virtual void check_findings(Bytes /*findings*/) {}

  /// Without these, runs go to memory and to temporary files.
  [[nodiscard]] virtual std::optional<RunFiles> open_run_files() { return std::nullopt; }
  /// `next` is the first record that is in no run yet.
  virtual void record_run(const RunStorage& /*storage*/, const Run& /*run*/,
                          const InputMark& /*next*/, u64 /*records_in*/) {}
  virtual void record_input_end(const RunStorage& /*storage*/, u64 /*records_in*/) {}
  virtual void record_window(const RunStorage& /*storage*/, const MergeMark& /*mark*/) {}
  /// A merge into a run has ended.
  virtual void record_merge(const RunStorage& /*storage*/, const MergeMark& /*mark*/) {}

  /// See OutputFile. It is empty unless the draft of `output` must outlive a failure.
  [[nodiscard]] virtual std::string lasting_path(const std::string& /*output*/) const { return {}; }
  /// Cuts the draft back to what is durable. Returns that mark, with its CRC, if the last merge had
  /// begun. Throws `kCorruption` if the draft is damaged.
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

/// For runs that were stored by a release which detects something else in the same inputs.
[[noreturn]] void throw_other_reading();

}  // namespace gpusort
