#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faults/disk.hpp"
#include "faults/injector.hpp"
#include "support/support.hpp"

namespace gpusort::test {

/// A sort of lines that spills, onto an old output.
struct Scenario {
  enum class Call {
    kSortFiles,
    kSteps,  ///< Two parts and two slices, one after the other.
    kMergeFiles,
    kSorter,  ///< The test itself writes what it pulls to the output.
  };

  const char* name = "";
  IoChoice io = IoChoice::kThreads;
  bool resumes = false;
  bool in_place = false;  ///< The output is the input. Lines are counted, so two sorts would show.
  bool is_large = false;  ///< Enough for O_DIRECT and holes. A small one merges in several passes.
  bool on_tmpfs = false;  ///< If there is one. Cases are faster there.
  bool verifies = false;
  bool has_workers = false;  ///< Three, on played GPUs, unless the call says otherwise.
  Call call = Call::kSortFiles;
  bool is_linked = false;  ///< The output has a second hard link, and so is copied over.
  Compression codec = Compression::kNone;  ///< Of the input and of the output.

  [[nodiscard]] bool in_steps() const { return call == Call::kSteps; }
  [[nodiscard]] bool goes_on() const { return resumes || in_steps(); }
};

/// How a call ended. It has been checked that an exception is a clear one.
struct Outcome {
  bool was_struck = false;
  std::optional<ErrorCode> error;  ///< `kOutOfMemory` also stands for std::bad_alloc.
  std::string message;
  std::string notes;
  Stats stats;

  [[nodiscard]] bool has_note(std::string_view text) const {
    return notes.find(text) != std::string::npos;
  }
};

/// The files of one case, and the calls on them.
class Trial {
 public:
  explicit Trial(const Scenario& scenario);

  /// Makes the scenario's call. A hang or an abort ends the program, with the fault's
  /// number.
  Outcome sort(Fault fault = Fault::kNone, u64 number = 0,
               std::optional<BackendChoice> backend = std::nullopt);

  /// Stops a sort before the change of that number. Expects the old output or the whole new one.
  void crash(u64 number, Disk::Loss loss);

  /// Expects the right output, or an error with nothing lost, which a second call makes good.
  void expect_sound(const Outcome& outcome);
  /// Expects that the same call ends the sort, without starting over.
  void expect_resumes();

  /// Whether the output is the new one, and the resume folder is empty.
  [[nodiscard]] bool is_finished() const;

 private:
  struct Data {
    std::string input;
    std::string sorted;
  };

  static const Data& data_for(const Scenario& scenario);
  [[nodiscard]] Options options() const;
  [[nodiscard]] Stats call(const Options& options, const std::function<Injection()>& inject) const;
  [[nodiscard]] Stats push_and_pull(const Options& options,
                                    const std::function<Injection()>& inject) const;
  /// Writes the input, in as many files as the call takes.
  void write_inputs();
  /// The bytes of a file, decompressed.
  [[nodiscard]] std::string content_of(const std::string& name) const;
  /// Whether a copy was cut off. If so, it expects the whole result under the rescue path.
  [[nodiscard]] bool expect_rescue() const;
  [[nodiscard]] std::string output_name() const;
  [[nodiscard]] const std::string& old_output() const;
  /// Expects these bytes in the output, and no change to its mode or to the input.
  void expect_output(const std::string& bytes) const;
  [[nodiscard]] std::vector<std::string> stray_files() const;

  const Scenario scenario_;
  const Data& data_;
  Scratch scratch_;
  std::vector<std::string> inputs_;
  std::unique_ptr<Disk> disk_;
  bool is_replaced_ = false;  // The output, by a sort that crashed.
};

}  // namespace gpusort::test
