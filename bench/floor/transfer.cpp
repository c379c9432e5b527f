#include "floor/transfer.hpp"

#include <fcntl.h>
#include <liburing.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "common/system.hpp"

namespace gpusort::bench {
namespace {

constexpr std::size_t kDirectAlignment = 4096;
constexpr std::size_t kHugePage = 2 << 20;

/// What is left to move of one block.
struct Request {
  char* memory = nullptr;
  off_t offset = 0;
  std::size_t size = 0;

  /// Takes off what a call moved. A read that O_DIRECT made longer may have moved more.
  void advance(std::size_t moved) {
    moved = std::min(moved, size);
    *this = {memory + moved, offset + static_cast<off_t>(moved), size - moved};
  }
};

/// Deals out a file's blocks in order, to any thread.
class Blocks {
 public:
  explicit Blocks(const Transfer& transfer) : transfer_(transfer) {}

  /// Returns a request of size 0 when none is left.
  Request next(unsigned lane) {
    const std::size_t block_size = transfer_.method.block_size;
    const std::uint64_t offset = std::min(offset_.fetch_add(block_size), transfer_.size);
    return {transfer_.buffer + lane * block_size, static_cast<off_t>(offset),
            std::min(block_size, transfer_.size - offset)};
  }

 private:
  const Transfer& transfer_;
  std::atomic<std::uint64_t> offset_ = 0;
};

unsigned padded_size(const Transfer& transfer, const Request& request) {
  const std::size_t unit = transfer.method.direct ? kDirectAlignment : 1;
  return static_cast<unsigned>((request.size + unit - 1) / unit * unit);
}

const char* verb(const Transfer& transfer) {
  return transfer.direction == Direction::kRead ? "read" : "write";
}

void reserve(int fd, off_t offset, std::uint64_t size) {
  if (fallocate(fd, 0, offset, static_cast<off_t>(size)) != 0 && errno != EOPNOTSUPP) {
    fail("fallocate");
  }
}

void resize(int fd, std::uint64_t size) {
  if (ftruncate(fd, static_cast<off_t>(size)) != 0) fail("ftruncate");
}

/// Calls `move` on each lane's thread, for one block after another.
void for_each_block(const Transfer& transfer, const auto& move) {
  Blocks blocks(transfer);
  on_threads(transfer.method.lanes, [&](unsigned lane) {
    for (Request block = blocks.next(lane); block.size > 0; block = blocks.next(lane)) move(block);
  });
}

void by_threads(const Transfer& transfer) {
  for_each_block(transfer, [&](Request request) {
    while (request.size > 0) {
      const unsigned size = padded_size(transfer, request);
      const ssize_t moved = transfer.direction == Direction::kRead
                                ? pread(transfer.fd, request.memory, size, request.offset)
                                : pwrite(transfer.fd, request.memory, size, request.offset);
      if (moved <= 0) fail(verb(transfer), moved < 0 ? errno : ENODATA);
      request.advance(moved);
    }
  });
}

/// Collapses the block's whole huge pages, each of which must have a small page first.
void make_huge(int fd, char* pages, const Request& block) {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, which older headers lack.
  const std::size_t size = block.size / kHugePage * kHugePage;
  for (std::size_t at = 0; at < size; at += kHugePage)
    reserve(fd, block.offset + static_cast<off_t>(at), 1);
  if (madvise(pages, size, kCollapse) != 0 && errno != EAGAIN) fail("MADV_COLLAPSE");
}

/// Past the cache where the processor can, which is faster for memory that is not read again.
void copy_out(char* pages, const Request& block) {
  std::size_t done = 0;
#ifdef __SSE2__
  for (; block.size - done >= sizeof(__m128i); done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(pages + done),
                     *reinterpret_cast<const __m128i*>(block.memory + done));
  }
  _mm_sfence();
#endif
  std::memcpy(pages + done, block.memory + done, block.size - done);
}

void by_mapping(const Transfer& transfer) {
  resize(transfer.fd, transfer.size);
  const Mapping file(transfer.size, transfer.fd);
  for_each_block(transfer, [&](const Request& block) {
    if (transfer.method.reserve == Reserve::kByBlock) {
      reserve(transfer.fd, block.offset, block.size);
    }
    char* const pages = file.data() + block.offset;
    if (transfer.method.reserve == Reserve::kHugePagesByBlock) make_huge(transfer.fd, pages, block);
    // Old kernels lack this advice. Only pages that were reserved are safe to touch without it.
    constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack.
    if (madvise(pages, block.size, kPopulateWrite) != 0 &&
        transfer.method.reserve == Reserve::kNever) {
      fail("madvise");
    }
    copy_out(pages, block);
    madvise(pages, block.size, MADV_DONTNEED);  // Or one thread would unmap every page at the end.
  });
}

/// An io_uring that outlives its requests.
class Ring {
 public:
  struct Completion {
    unsigned lane;
    int result;
  };

  explicit Ring(unsigned lanes) {
    const int result = io_uring_queue_init(lanes, &ring_, 0);
    if (result < 0) fail("io_uring", -result);
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  ~Ring() {
    io_uring_submit_and_wait(&ring_, in_flight_);
    io_uring_queue_exit(&ring_);
  }

  [[nodiscard]] bool is_busy() const { return in_flight_ > 0; }

  /// Queues `request`, unless it is empty. A lane may have one request at a time.
  void start(const Transfer& transfer, const Request& request, unsigned lane) {
    if (request.size == 0) return;
    io_uring_sqe* const entry = io_uring_get_sqe(&ring_);
    io_uring_prep_rw(transfer.direction == Direction::kRead ? IORING_OP_READ : IORING_OP_WRITE,
                     entry, transfer.fd, request.memory, padded_size(transfer, request),
                     request.offset);
    entry->user_data = lane;
    ++in_flight_;
  }

  Completion wait() {
    io_uring_cqe* entry = nullptr;
    do {
      const int result = io_uring_submit_and_wait(&ring_, 1);
      if (result < 0 && result != -EINTR) fail("io_uring", -result);
    } while (io_uring_peek_cqe(&ring_, &entry) != 0);
    const Completion completion{static_cast<unsigned>(entry->user_data), entry->res};
    io_uring_cqe_seen(&ring_, entry);
    --in_flight_;
    return completion;
  }

 private:
  io_uring ring_{};
  unsigned in_flight_ = 0;
};

void by_uring(const Transfer& transfer) {
  Blocks blocks(transfer);
  Ring ring(transfer.method.lanes);
  std::vector<Request> requests(transfer.method.lanes);
  for (unsigned lane = 0; lane < requests.size(); ++lane) {
    requests[lane] = blocks.next(lane);
    ring.start(transfer, requests[lane], lane);
  }
  while (ring.is_busy()) {
    const auto [lane, result] = ring.wait();
    if (result <= 0) fail(verb(transfer), result < 0 ? -result : ENODATA);
    Request& request = requests[lane];
    request.advance(result);
    if (request.size == 0) request = blocks.next(lane);
    ring.start(transfer, request, lane);
  }
}

}  // namespace

Mapping::Mapping(std::size_t size, int fd)
    : area_(mmap(nullptr, size + kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      area_size_(size + kHugePage) {
  if (area_ == MAP_FAILED) fail("mmap");
  void* aligned = area_;
  std::size_t room = area_size_;
  address_ = mmap(std::align(kHugePage, size, aligned, room), size, PROT_READ | PROT_WRITE,
                  MAP_FIXED | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), fd, 0);
  if (address_ == MAP_FAILED) fail("mmap");
}

Mapping::~Mapping() { munmap(area_, area_size_); }

void perform(const Transfer& transfer) {
  if (transfer.method.reserve == Reserve::kFirst) reserve(transfer.fd, 0, transfer.size);
  switch (transfer.method.engine) {
    case Engine::kThreads: by_threads(transfer); break;
    case Engine::kUring: by_uring(transfer); break;
    case Engine::kMapping: by_mapping(transfer); break;
  }
  if (transfer.direction == Direction::kWrite && transfer.method.direct) {
    resize(transfer.fd, transfer.size);  // Takes off the last block's padding.
  }
}

}  // namespace gpusort::bench
