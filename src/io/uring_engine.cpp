#include <liburing.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <cerrno>
#include <deque>
#include <system_error>

#include "base/errors.hpp"
#include "io/engine.hpp"

namespace gpusort {
namespace {

constexpr unsigned kQueueDepth = 128;

[[noreturn]] void throw_unavailable(int number) {
  throw Error(ErrorCode::kIo, "cannot use io_uring: " + std::generic_category().message(number) +
                                  "; use " + mention(Setting::kIo, "threads"));
}

class Ring {
 public:
  Ring() {
    const int result = ::io_uring_queue_init(kQueueDepth, &ring_, 0);
    if (result < 0) throw_unavailable(-result);
    // IORING_OP_READ and IORING_OP_WRITE came with Linux 5.6, as did this feature flag.
    if ((ring_.features & IORING_FEAT_RW_CUR_POS) == 0) {
      ::io_uring_queue_exit(&ring_);
      throw_unavailable(ENOSYS);
    }
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { ::io_uring_queue_exit(&ring_); }

  io_uring* get() { return &ring_; }

 private:
  io_uring ring_{};
};

File make_doorbell() {
  const int descriptor = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (descriptor < 0) throw_unavailable(errno);
  return {descriptor, "io_uring"};
}

/// One thread owns the io_uring, because the kernel cancels the requests of a thread that ends.
/// Other threads queue their transfers and signal an eventfd, the doorbell, which the io_uring
/// polls.
class UringEngine final : public IoEngine {
 public:
  UringEngine() {
    thread_.post([this] { serve(); });
  }

  ~UringEngine() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    ::eventfd_write(doorbell_.descriptor(), 1);
  }

  void submit(const Transfer& transfer, Completion done) override {
    auto request = std::make_unique<Request>(Request{transfer, std::move(done)});
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(request));
    ::eventfd_write(doorbell_.descriptor(), 1);
  }

 private:
  struct Request {
    Transfer transfer;
    Completion done;
    u64 moved = 0;
    bool has_retried = false;
  };

  /// Ends only with nothing in flight, since closing a ring does not wait for its reads.
  void serve() {
    watch_doorbell();
    while (start_waiting()) {
      const int result = ::io_uring_submit_and_wait(ring_.get(), 1);
      // Any other failure leaves the kernel with buffers that could never be freed safely.
      expect(result >= 0 || result == -EINTR || result == -EAGAIN || result == -EBUSY,
             "an io_uring that was set up accepts requests");
      for (io_uring_cqe* event = nullptr; ::io_uring_peek_cqe(ring_.get(), &event) == 0;) {
        std::unique_ptr<Request> request(static_cast<Request*>(::io_uring_cqe_get_data(event)));
        const int outcome = event->res;
        ::io_uring_cqe_seen(ring_.get(), event);
        request ? advance(std::move(request), outcome) : watch_doorbell();
      }
    }
  }

  void watch_doorbell() {
    eventfd_t rings = 0;
    ::eventfd_read(doorbell_.descriptor(), &rings);
    io_uring_sqe* entry = ::io_uring_get_sqe(ring_.get());
    ::io_uring_prep_poll_add(entry, doorbell_.descriptor(), POLLIN);
    ::io_uring_sqe_set_data(entry, nullptr);
  }

  /// Fills the ring from the queue. Returns false when the engine is done.
  bool start_waiting() {
    const std::lock_guard lock(mutex_);
    for (; !waiting_.empty() && in_flight_ < kQueueDepth - 1; waiting_.pop_front()) {
      start(std::move(waiting_.front()));
    }
    return !stopping_ || in_flight_ > 0;
  }

  void start(std::unique_ptr<Request> request) {
    const Transfer& transfer = request->transfer;
    const MutableBytes rest = transfer.buffer.subspan(request->moved);
    const bool reading = transfer.direction == Transfer::Direction::kRead;
    io_uring_sqe* entry = ::io_uring_get_sqe(ring_.get());
    ::io_uring_prep_rw(
        reading ? IORING_OP_READ : IORING_OP_WRITE, entry, transfer.file->descriptor(), rest.data(),
        static_cast<unsigned>(min_of<u64>(rest.size(), kGiB)), transfer.offset + request->moved);
    ::io_uring_sqe_set_data(entry, request.release());
    ++in_flight_;
  }

  void advance(std::unique_ptr<Request> request, int outcome) {
    --in_flight_;
    if (outcome > 0) request->moved += outcome;
    if (request->moved >= request->transfer.required) return request->done(nullptr);
    if (outcome > 0 || outcome == -EINTR || outcome == -EAGAIN) return start(std::move(request));
    if (request->transfer.file->retries_through_cache(-outcome) &&
        !std::exchange(request->has_retried, true))
      return start(std::move(request));
    request->done(failure_of(request->transfer, -outcome));
  }

  static std::exception_ptr failure_of(const Transfer& transfer, int number) {
    const bool reading = transfer.direction == Transfer::Direction::kRead;
    try {
      if (reading && number == 0) transfer.file->fail_truncated();
      transfer.file->fail(number == 0 ? ENOSPC : number, reading ? "read" : "write");
    } catch (...) {
      return std::current_exception();
    }
  }

  File doorbell_ = make_doorbell();
  Ring ring_;
  unsigned in_flight_ = 0;
  std::mutex mutex_;
  std::deque<std::unique_ptr<Request>> waiting_;
  bool stopping_ = false;
  ThreadPool thread_{1};
};

}  // namespace

std::unique_ptr<IoEngine> make_uring_engine() { return std::make_unique<UringEngine>(); }

}  // namespace gpusort
