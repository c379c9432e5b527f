#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "ext/command.hpp"

namespace gpusort::python {

namespace py = pybind11;

/// Names a setting as a keyword, such as `split_rows`.
[[nodiscard]] std::string spell_as_keyword(Setting setting, std::string_view value);

/// Call it in a child, at once after a fork.
void note_fork();

/// While one exists, a sort may have threads that hold locks.
class Activity {
 public:
  Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();
};

/// Keywords and their values, where Python's None is the first alternative.
using Keywords =
    std::vector<std::pair<std::string, std::variant<std::monostate, bool, std::string>>>;

/// One sort: what its keywords ask for, and its ways back to Python.
class Job {
 public:
  /// `progress` may be None. Ctrl-C cancels the calls that this thread makes, if
  /// `is_interruptible`.
  Job(const Keywords& keywords, py::object progress, bool is_interruptible);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() = default;

  [[nodiscard]] const cli::Command& command() const { return command_; }
  [[nodiscard]] const Options& options() const { return command_.options; }
  [[nodiscard]] std::vector<std::string> take_notes();
  /// After this, the job may be used and destroyed on any thread, without the GIL.
  void drop_progress() { progress_ = {}; }

  /// A forked child has none of the sort's threads, so there it can be neither used nor ended.
  [[nodiscard]] bool is_inherited() const { return ::getpid() != process_; }

  /// Calls `work` without the GIL.
  template <class Work>
  auto run(const Work& work) {
    if (is_inherited()) throw Error(ErrorCode::kWrongOrder, kInherited);
    const Interruption interruption(*this);
    try {
      const Activity activity;
      const GilRelease release;
      return work();
    } catch (const Error&) {
      interruption.raise_if_signalled();
      throw;
    }
  }

  static constexpr const char* kInherited = "this sort belongs to the process that was forked";

 private:
  class GilRelease {
   public:
    GilRelease() = default;
    GilRelease(const GilRelease&) = delete;
    GilRelease& operator=(const GilRelease&) = delete;
    ~GilRelease();

   private:
    PyThreadState* state_ = PyEval_SaveThread();
  };

  /// While it exists, SIGINT sets the job's cancel flag, and then goes on to Python's handler.
  class Interruption {
   public:
    explicit Interruption(const Job& job);
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption();

    void raise_if_signalled() const;

   private:
    bool is_armed_;
    int earlier_signals_;
    std::atomic<bool>* outer_flag_ = nullptr;  // A sort may read from another.
  };

  void report(const Progress& now);

  const pid_t process_ = ::getpid();
  const std::thread::id interruptible_thread_;
  cli::Command command_;
  py::object progress_;  // Null if there is none.
  Progress::Phase phase_ = Progress::Phase::kReading;
  std::chrono::steady_clock::time_point next_report_;
  std::mutex mutex_;
  std::vector<std::string> notes_;
};

}  // namespace gpusort::python
