#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "io/sink.hpp"

namespace gpusort {
namespace {

constexpr u64 kReserveStep = 16 * kMiB;    // Writers follow the reservation this closely.
constexpr u64 kSegmentBytes = 256 * kMiB;  // Mapping takes a lock that stops all threads' faults.
constexpr u64 kCopyStep = 512 * kKiB;      // Pages are zeroed, then filled while still in cache.

/// A part of the file, mapped.
class Segment {
 public:
  Segment(const File& file, u64 offset)
      : offset_(offset),
        mapping_(::mmap(nullptr, kSegmentBytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                        file.descriptor(), static_cast<off_t>(offset))) {}
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() {
    if (mapping_ != MAP_FAILED) ::munmap(mapping_, kSegmentBytes);
  }

  [[nodiscard]] u64 offset() const { return offset_; }

  /// Returns false, rather than risk a SIGBUS, if the pages cannot be had.
  [[nodiscard]] bool try_write(u64 offset, Bytes bytes) const {
    if (mapping_ == MAP_FAILED) return false;
    u8* target = static_cast<u8*>(mapping_) + (offset - offset_);
    if (::madvise(target, bytes.size(), MADV_POPULATE_WRITE) != 0) return false;
    std::memcpy(target, bytes.data(), bytes.size());
    ::madvise(target, bytes.size(), MADV_DONTNEED);  // The file keeps them; our RSS does not.
    return true;
  }

 private:
  u64 offset_;
  void* mapping_;
};

class MappedSink final : public Sink {
 public:
  MappedSink(const File& file, StageClock& clock) : file_(file), clock_(clock) {}
  ~MappedSink() override { abandoned_ = true; }

  void reserve(u64 bytes) override {
    if (bytes <= promised_) return;
    promised_ = bytes;
    reserver_.post([this, bytes] { extend_to(bytes); });
  }

  void write(u64 offset, Lease piece) override {
    wait_for_space(offset + piece.size());
    const auto busy = clock_.busy(Stage::kWrite);
    for (Bytes rest = piece.data(); !rest.empty();) {
      const Bytes step = rest.first(std::min<u64>(rest.size(), kCopyStep - offset % kCopyStep));
      if (!segment_at(offset)->try_write(offset, step)) file_.write_at(offset, step);
      offset += step.size();
      rest = rest.subspan(step.size());
    }
  }

  void finish(u64 bytes) override {
    wait_for_space(promised_);
    file_.truncate(bytes);
  }

 private:
  void extend_to(u64 bytes) {
    const auto busy = clock_.busy(Stage::kWrite);
    while (reserved_ < bytes && !failure_ && !abandoned_) {
      const u64 end = std::min(bytes, reserved_ + kReserveStep);
      std::exception_ptr failure;
      try {
        if (!file_.allocate(reserved_, end - reserved_)) file_.truncate(end);
      } catch (...) {
        failure = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      reserved_ = end;
      failure_ = failure;
      extended_.notify_all();
    }
  }

  void wait_for_space(u64 end) {
    std::unique_lock lock(mutex_);
    extended_.wait(lock, [&] { return reserved_ >= end || failure_; });
    if (failure_) std::rethrow_exception(failure_);
  }

  /// Keeps the two latest segments, since pieces come nearly in order.
  std::shared_ptr<Segment> segment_at(u64 offset) {
    const u64 begin = round_down(offset, kSegmentBytes);
    std::shared_ptr<Segment> old;  // Unmapped outside the lock.
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Segment>& slot = segments_[offset / kSegmentBytes % segments_.size()];
    if (!slot || slot->offset() != begin) {
      old = std::exchange(slot, std::make_shared<Segment>(file_, begin));
    }
    return slot;
  }

  const File& file_;
  StageClock& clock_;
  u64 promised_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::mutex mutex_;
  std::condition_variable extended_;
  u64 reserved_ = 0;  // Only the reserver changes this and `failure_`.
  std::exception_ptr failure_;
  std::array<std::shared_ptr<Segment>, 2> segments_;
  ThreadPool reserver_{1};
};

}  // namespace

std::unique_ptr<Sink> make_mapped_sink(const File& file, StageClock& clock) {
  return std::make_unique<MappedSink>(file, clock);
}

}  // namespace gpusort
