// Asynchronous reads and writes at offsets.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "base/stage_clock.hpp"
#include "base/task_group.hpp"
#include "gpusort/options.hpp"
#include "io/file.hpp"

namespace gpusort {

struct Transfer {
  enum class Direction { kRead, kWrite };

  Direction direction;
  const File* file;
  u64 offset;
  MutableBytes buffer;
  /// The bytes that must move. An aligned read at the end of a file asks for more than that.
  u64 required;
};

/// Carries out transfers in any order, and carries on after short ones. Thread-safe.
/// The destructor waits for all of them.
class IoEngine {
 public:
  virtual ~IoEngine() = default;

  /// Calls `done` on a thread of the engine. The file and the buffer must live until then.
  virtual void submit(const Transfer& transfer, Completion done) = 0;
};

/// An engine of threads that call `pread` and `pwrite`.
[[nodiscard]] std::unique_ptr<IoEngine> make_thread_engine(unsigned threads);

/// An engine on one io_uring. Throws Error where the system forbids io_uring or lacks it.
[[nodiscard]] std::unique_ptr<IoEngine> make_uring_engine();

/// Sends each transfer to the engine that suits its file, and times it. Thread-safe.
class Io {
 public:
  Io(IoChoice choice, unsigned threads, StageClock& clock);

  /// As IoEngine::submit.
  void read(const File& file, u64 offset, MutableBytes buffer, u64 required, Completion done) {
    submit({Transfer::Direction::kRead, &file, offset, buffer, required}, std::move(done));
  }
  void write(const File& file, u64 offset, MutableBytes bytes, Completion done) {
    submit({Transfer::Direction::kWrite, &file, offset, bytes, bytes.size()}, std::move(done));
  }

  [[nodiscard]] IoChoice choice() const { return choice_; }
  [[nodiscard]] StageClock& clock() const { return clock_; }
  /// "uring" if any transfer went through io_uring, else "threads".
  [[nodiscard]] const char* name() const { return used_uring_ ? "uring" : "threads"; }

 private:
  void submit(const Transfer& transfer, Completion done);
  IoEngine& engine_for(const File& file);

  const IoChoice choice_;
  StageClock& clock_;
  std::once_flag uring_tried_;
  std::atomic<bool> used_uring_ = false;
  std::unique_ptr<IoEngine> uring_;
  std::unique_ptr<IoEngine> memory_threads_;
  std::unique_ptr<IoEngine> disk_threads_;
};

}  // namespace gpusort
