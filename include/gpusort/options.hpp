// The resources that a sort may use, and how it reports. None of them changes its result.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpusort/setting.hpp"

namespace gpusort {

enum class BackendChoice {
  kAuto,  ///< A GPU where one works and the input is large enough to gain, else the CPU.
  kGpu,   ///< Fails rather than fall back.
  kCpu,
};

enum class IoChoice {
  kAuto,   ///< io_uring for files on disks, where it is allowed; threads for the rest.
  kUring,  ///< Fails rather than fall back.
  kThreads,
};

enum class SpillCompression {
  kAuto,  ///< Compresses blocks while that measures faster than writing them raw.
  kZstd,  ///< Compresses every block that zstd makes smaller.
  kNone,
};

/// The kind of pinned memory that input and runs go through on their way to a GPU. `kAuto` is
/// write-combined for an input of 16 GiB or more, beside which its slower pinning goes unnoticed.
enum class StagingChoice { kAuto, kWriteCombined, kPlain };

/// While compressed inputs are read, it counts their stored bytes.
struct Progress {
  enum class Phase { kReading, kMerging, kWriting };

  Phase phase = Phase::kReading;
  std::uint64_t bytes = 0;                   ///< Done so far in this phase.
  std::optional<std::uint64_t> total_bytes;  ///< Of this phase, if known.
};

class Options {
 public:
  using ProgressCallback = std::function<void(const Progress&)>;
  using CancelFlag = std::shared_ptr<std::atomic<bool>>;
  using NoteCallback = std::function<void(const std::string&)>;

  /// Caps host memory, at 16 MiB or more. Default: half of what is available, and less while
  /// other sorts run with this default.
  Options& set_memory(std::uint64_t bytes) { return set(memory_, bytes); }
  /// Caps each GPU's memory, at 16 MiB or more, apart from the CUDA context. Default: 90% of what
  /// is free, and less while other sorts run with this default. An integrated GPU shares the
  /// host's default.
  Options& set_gpu_memory(std::uint64_t bytes) { return set(gpu_memory_, bytes); }
  /// The number of host threads. Default: what the affinity mask and the cgroup allow.
  Options& set_threads(unsigned threads) { return set(threads_, threads); }
  Options& set_backend(BackendChoice backend) { return set(backend_, backend); }
  Options& set_io(IoChoice io) { return set(io_, io); }
  Options& set_spill_compression(SpillCompression choice) {
    return set(spill_compression_, choice);
  }
  /// Caps the host memory that holds runs. Default: all that the budget has left.
  Options& set_run_memory(std::uint64_t bytes) { return set(run_memory_, bytes); }
  Options& set_staging(StagingChoice staging) { return set(staging_, staging); }
  /// Caps reads, batches and windows, down to one record, for tests and tuning.
  Options& set_run_size(std::uint64_t bytes) { return set(run_size_, bytes); }
  /// The input size to plan for when the real size is unknown. A wrong value costs only time.
  Options& set_input_size(std::uint64_t bytes) { return set(input_size_, bytes); }
  /// Whether the output is synced before it is renamed into place. Default: yes.
  Options& set_sync(bool sync) { return set(sync_, sync); }
  /// Also checks, on the host, the output's order and that it holds the input's records.
  Options& set_verify(bool verify) { return set(verify_, verify); }

  /// For `sort_files`: keeps the runs and checkpoints in `folder`, so that repeating the call
  /// resumes an interrupted sort. The inputs must be files.
  Options& set_resume_dir(std::string folder) { return set(resume_dir_, std::move(folder)); }

  /// Adds a folder to spill to. Default: `TMPDIR`; else the output's folder if that is on a disk;
  /// else /var/tmp, then /tmp.
  Options& add_temp_dir(std::string folder) {
    temp_dirs_.push_back(std::move(folder));
    return *this;
  }

  /// Adds a worker on CUDA device `device`. Batches and windows go to the workers round-robin.
  /// Default: one worker, on the calling thread's current GPU, or else on device 0.
  Options& add_device(int device) {
    devices_.push_back(device);
    return *this;
  }

  /// Called often, on the thread that called the library. An exception from it ends the sort.
  Options& on_progress(ProgressCallback callback) {
    return set(progress_, callback ? std::move(callback) : Options().progress_);
  }
  /// Called with a line that a user should see, such as a guess that was made about the input.
  Options& on_note(NoteCallback callback) {
    return set(note_, callback ? std::move(callback) : Options().note_);
  }
  /// Called with a line about a likely mistake, such as a numeric key that meets exponents. Without
  /// this callback, the checks for such mistakes are skipped.
  Options& on_advice(NoteCallback callback) { return set(advice_, std::move(callback)); }

  /// Once `*flag` is set, as a signal handler may do, the sort soon fails with `kCancelled`. Give
  /// each sort a flag of its own, since a Sorter and an Arrow stream set it themselves when they
  /// end.
  Options& set_cancel_flag(CancelFlag flag) { return set(cancel_flag_, std::move(flag)); }

  /// How notes and advice name settings. For errors, see `Error::message`.
  Options& set_speller(SettingSpeller spell) {
    return set(speller_, spell != nullptr ? spell : spell_for_cpp);
  }

  [[nodiscard]] std::optional<std::uint64_t> memory() const { return memory_; }
  [[nodiscard]] std::optional<std::uint64_t> gpu_memory() const { return gpu_memory_; }
  [[nodiscard]] std::optional<unsigned> threads() const { return threads_; }
  [[nodiscard]] BackendChoice backend() const { return backend_; }
  [[nodiscard]] IoChoice io() const { return io_; }
  [[nodiscard]] StagingChoice staging() const { return staging_; }
  [[nodiscard]] std::optional<std::uint64_t> run_memory() const { return run_memory_; }
  [[nodiscard]] SpillCompression spill_compression() const { return spill_compression_; }
  [[nodiscard]] std::optional<std::uint64_t> run_size() const { return run_size_; }
  [[nodiscard]] std::optional<std::uint64_t> input_size() const { return input_size_; }
  [[nodiscard]] bool sync() const { return sync_; }
  [[nodiscard]] bool verify() const { return verify_; }
  [[nodiscard]] const std::vector<std::string>& temp_dirs() const { return temp_dirs_; }
  [[nodiscard]] const std::optional<std::string>& resume_dir() const { return resume_dir_; }
  [[nodiscard]] const std::vector<int>& devices() const { return devices_; }
  [[nodiscard]] const ProgressCallback& progress_callback() const { return progress_; }
  [[nodiscard]] const NoteCallback& note_callback() const { return note_; }
  [[nodiscard]] const NoteCallback& advice_callback() const { return advice_; }
  [[nodiscard]] const CancelFlag& cancel_flag() const { return cancel_flag_; }
  [[nodiscard]] SettingSpeller speller() const { return speller_; }

 private:
  template <class Member, class Value>
  Options& set(Member& member, Value value) {
    member = std::move(value);
    return *this;
  }

  std::optional<std::uint64_t> memory_;
  std::optional<std::uint64_t> gpu_memory_;
  std::optional<unsigned> threads_;
  BackendChoice backend_ = BackendChoice::kAuto;
  IoChoice io_ = IoChoice::kAuto;
  StagingChoice staging_ = StagingChoice::kAuto;
  std::optional<std::uint64_t> run_memory_;
  SpillCompression spill_compression_ = SpillCompression::kAuto;
  std::optional<std::uint64_t> run_size_;
  std::optional<std::uint64_t> input_size_;
  bool sync_ = true;
  bool verify_ = false;
  std::vector<std::string> temp_dirs_;
  std::optional<std::string> resume_dir_;
  std::vector<int> devices_;
  ProgressCallback progress_ = [](const Progress&) {};
  NoteCallback note_ = [](const std::string&) {};
  NoteCallback advice_;
  SettingSpeller speller_ = spell_for_cpp;
  CancelFlag cancel_flag_;
};

}  // namespace gpusort
