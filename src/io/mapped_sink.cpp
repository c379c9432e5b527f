#include <algorithm>
#include <set>

#include "io/mapping.hpp"
#include "io/sink.hpp"

namespace gpusort {
namespace {

constexpr u64 kSegmentBytes = 256 * kMiB;  // Large, since mmap blocks all threads' page faults.
constexpr u64 kSmallPagesStep = 16 * kMiB;
/// Unmapping interrupts the other processors, which for less than this costs more than the lock.
constexpr u64 kMinMappedBytes = 256 * kKiB;

class MappedSink final : public Sink {
 public:
  MappedSink(const File& file, u64 origin, StageClock& clock, const HugePageBudget& budget)
      : file_(file),
        origin_(origin),
        clock_(clock),
        step_(budget.threads > 0 ? budget.step_bytes : kSmallPagesStep),
        tries_huge_pages_(budget.threads > 0),
        reservers_(std::max(budget.threads, 1U)) {}

  ~MappedSink() override { abandoned_ = true; }

  void reserve(u64 bytes) override {
    if (origin_ + bytes <= promised_) return;
    // Unlike a truncation, this cannot cut off what another program has written further on.
    if (!file_.allocate(origin_ + bytes - 1, 1)) file_.write_at(origin_ + bytes - 1, as_bytes(" "));
    const std::lock_guard lock(mutex_);
    promised_ = origin_ + bytes;
    const u64 wanted = std::min<u64>(reservers_.size(), ceil_div(promised_ - claimed_, step_));
    for (; reserving_ < wanted; ++reserving_) reservers_.post([this] { reserve_steps(); });
  }

  void write(u64 offset, Lease piece) override {
    offset += origin_;
    wait_for_space(offset + piece.size());
    const auto busy = clock_.busy(Stage::kWrite);
    if (piece.size() < kMinMappedBytes) return file_.write_at(offset, piece.data());
    for (Bytes rest = piece.data(); !rest.empty();) {
      const Bytes part =
          rest.first(std::min<u64>(rest.size(), kHugePageBytes - offset % kHugePageBytes));
      if (!segment_at(offset)->try_write(offset, part)) file_.write_at(offset, part);
      offset += part.size();
      rest = rest.subspan(part.size());
    }
  }

  void finish(u64 bytes) override {
    wait_for_space(promised_);
    if (origin_ + bytes < promised_) file_.truncate(origin_ + bytes);
  }

 private:
  /// Reserves space step by step until all promised bytes are claimed. Writers follow close behind.
  void reserve_steps() {
    const auto busy = clock_.busy(Stage::kWrite);
    std::unique_lock lock(mutex_);
    while (claimed_ < promised_ && !failure_ && !abandoned_) {
      const u64 begin = claimed_;
      const u64 end = claimed_ = std::min(promised_, round_down(begin, step_) + step_);
      try {
        unfinished_.insert(begin);
        lock.unlock();
        reserve_step(begin, end);
        lock.lock();
      } catch (...) {
        if (!lock) lock.lock();
        if (!failure_) failure_ = std::current_exception();
      }
      unfinished_.erase(begin);
      extended_.notify_all();
    }
    --reserving_;
  }

  void reserve_step(u64 begin, u64 end) {
    if (tries_huge_pages_ && !segment_at(begin)->try_huge_pages(begin, end)) {
      tries_huge_pages_ = false;
    }
    file_.allocate(begin, end - begin);
  }

  void wait_for_space(u64 end) {
    std::unique_lock lock(mutex_);
    extended_.wait(lock, [&] {
      return failure_ || end <= (unfinished_.empty() ? claimed_ : *unfinished_.begin());
    });
    if (failure_) std::rethrow_exception(failure_);
  }

  /// Keeps the latest few segments, since reservers and writers each go nearly in order.
  std::shared_ptr<Mapping> segment_at(u64 offset) {
    const u64 begin = round_down(offset, kSegmentBytes);
    std::shared_ptr<Mapping> old;  // Unmapped outside the lock.
    const std::lock_guard lock(mutex_);
    auto slot = std::ranges::find_if(
        segments_, [&](const auto& segment) { return segment && segment->offset() == begin; });
    if (slot == segments_.end()) {
      slot = segments_.begin() + static_cast<std::ptrdiff_t>(mapped_++ % segments_.size());
      old = std::exchange(*slot, std::make_shared<Mapping>(file_, begin, kSegmentBytes));
    }
    return *slot;
  }

  const File& file_;
  const u64 origin_;
  StageClock& clock_;
  const u64 step_;  // A divisor of a segment.
  std::atomic<bool> tries_huge_pages_;
  std::atomic<bool> abandoned_ = false;

  std::mutex mutex_;
  std::condition_variable extended_;
  u64 promised_ = origin_;
  u64 claimed_ = origin_;     // The end of the steps that reservers have taken on.
  std::set<u64> unfinished_;  // The starts of the steps that are still being reserved.
  u64 reserving_ = 0;
  std::exception_ptr failure_;
  std::array<std::shared_ptr<Mapping>, 4> segments_;
  u64 mapped_ = 0;
  ThreadPool reservers_;
};

}  // namespace

std::unique_ptr<Sink> make_mapped_sink(const File& file, u64 origin, StageClock& clock,
                                       const HugePageBudget& budget) {
  return std::make_unique<MappedSink>(file, origin, clock, budget);
}

}  // namespace gpusort
