#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "ext/command.hpp"

namespace gpusort::python {

namespace py = pybind11;

/// Names a setting as a keyword, such as `split_rows`.
[[nodiscard]] std::string spell_as_keyword(Setting setting, std::string_view value);

/// Call it in a child, at once after a fork.
void note_fork();

/// One sort: what its keywords ask for, and its ways back to Python. It counts as running for as
/// long as it exists.
class Job {
 public:
  /// `flags` are long options and their values. `progress` may be None. Ctrl-C cancels the calls
  /// that this thread makes, if `is_interruptible`.
  Job(const std::vector<std::pair<std::string, std::string>>& flags, py::object progress,
      bool is_interruptible);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] const cli::Command& command() const { return command_; }
  [[nodiscard]] const Options& options() const { return command_.options; }
  [[nodiscard]] std::vector<std::string> take_notes();

  /// A forked child has none of the sort's threads, so there it can be neither used nor ended.
  [[nodiscard]] bool is_inherited() const { return ::getpid() != process_; }

  /// Calls `work` without the GIL.
  template <class Work>
  auto run(const Work& work) {
    if (is_inherited()) throw Error(ErrorCode::kWrongOrder, kInherited);
    try {
      const Interruption interruption(*this);
      const py::gil_scoped_release release;
      return work();
    } catch (const Error&) {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      throw;
    }
  }

  static constexpr const char* kInherited = "this sort belongs to the process that was forked";

 private:
  /// While it exists, SIGINT sets the job's cancel flag, and then goes on to Python's handler.
  class Interruption {
   public:
    explicit Interruption(const Job& job);
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption();

   private:
    bool is_armed_;
    std::atomic<bool>* outer_flag_ = nullptr;  // A sort may read from another.
  };

  void report(const Progress& now);

  const pid_t process_ = ::getpid();
  const std::thread::id interruptible_thread_;
  cli::Command command_;
  py::object progress_;
  Progress::Phase phase_ = Progress::Phase::kReading;
  std::chrono::steady_clock::time_point next_report_;
  std::mutex mutex_;
  std::vector<std::string> notes_;
};

}  // namespace gpusort::python
