#include "io/engine.hpp"

#include "gpusort/error.hpp"

namespace gpusort {
namespace {

/// The queue depth of the thread engine on a disk. Threads that wait for a disk use no processor.
constexpr unsigned kDiskThreads = 16;

}  // namespace

Io::Io(IoChoice choice, unsigned threads, StageClock& clock)
    : choice_(choice),
      clock_(clock),
      uring_(choice == IoChoice::kUring ? make_uring_engine() : nullptr),
      memory_threads_(make_thread_engine(threads)),
      disk_threads_(make_thread_engine(kDiskThreads)) {}

IoEngine& Io::engine_for(const File& file) {
  // Without O_DIRECT a transfer is a copy, which many threads do faster than one ring.
  const bool direct = file.alignment() > 1;
  if (choice_ == IoChoice::kAuto) {
    if (!direct) return *memory_threads_;
    std::call_once(uring_tried_, [&] {
      try {
        uring_ = make_uring_engine();
      } catch (const Error&) {
        uring_ = nullptr;  // Many containers forbid io_uring. Fall back to threads.
      }
    });
  }
  if (!uring_) return direct ? *disk_threads_ : *memory_threads_;
  used_uring_ = true;
  return *uring_;
}

void Io::submit(const Transfer& transfer, Completion done) {
  const bool reading = transfer.direction == Transfer::Direction::kRead;
  engine_for(*transfer.file)
      .submit(transfer, [busy = clock_.busy(reading ? Stage::kRead : Stage::kWrite),
                         done = std::move(done)](const std::exception_ptr& failure) mutable {
        busy.reset();
        done(failure);
      });
}

}  // namespace gpusort
