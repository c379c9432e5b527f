#include "base/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/intrinsics.hpp"
#include "gpusort/text.hpp"

namespace gpusort {

void MemoryMeter::add(u64 bytes) {
  std::unique_lock lock(mutex_);
  while (used_ + bytes > target_ && give_back_) {
    const u64 excess = used_ + bytes - target_;
    lock.unlock();
    const bool gave_some = give_back_(excess);
    lock.lock();
    if (!gave_some) break;
  }
  expect(used_ + bytes <= limit_, "the plan stays within the memory budget");
  used_ += bytes;
  peak_ = std::max(peak_, used_);
}

bool MemoryMeter::try_add(u64 bytes) {
  const std::lock_guard lock(mutex_);
  if (used_ + bytes > target_) return false;
  used_ += bytes;
  peak_ = std::max(peak_, used_);
  return true;
}

void MemoryMeter::remove(u64 bytes) {
  const std::lock_guard lock(mutex_);
  used_ -= bytes;
}

void MemoryMeter::set_limits(u64 target, u64 limit) {
  const std::lock_guard lock(mutex_);
  target_ = target;
  limit_ = limit;
}

void MemoryMeter::on_shortage(std::function<bool(u64)> give_back) {
  const std::lock_guard lock(mutex_);
  give_back_ = std::move(give_back);
}

u64 MemoryMeter::peak() const {
  const std::lock_guard lock(mutex_);
  return peak_;
}

void Region::commit(u64 bytes) {
  expect(bytes <= capacity_, "a region is large enough for its use");
  if (bytes <= committed_) return;
  const u64 reached = extend(committed_, bytes);
  meter_.add(reached - committed_);
  committed_ = reached;
}

HostRegion::HostRegion(MemoryMeter& meter, u64 capacity)
    : Region(meter, capacity), mapped_bytes_(capacity + kHugePageBytes) {
  mapping_ = ::mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping_ == MAP_FAILED) {
    throw Error(ErrorCode::kOutOfMemory, "cannot allocate " + format_size(capacity) +
                                             " of memory; lower " + mention(Setting::kMemory) +
                                             ", or raise ulimit -v");
  }
  set_data(align_up(static_cast<u8*>(mapping_), kHugePageBytes));
}

HostRegion::~HostRegion() { ::munmap(mapping_, mapped_bytes_); }

u64 HostRegion::extend(u64 committed, u64 wanted) {
  // Rounding up lets a region that grows in small steps have huge pages, and wastes an eighth at
  // most.
  const u64 end =
      wanted < 8 * kHugePageBytes ? wanted : std::min(round_up(wanted, kHugePageBytes), capacity());
  const u64 huge_end = round_down(end, kHugePageBytes);
  if (huge_end > committed) ::madvise(data(), huge_end, MADV_HUGEPAGE);
  return end;
}

void copy_past_cache(u8* target, Bytes source) {
  u64 done = 0;
#ifdef __SSE2__
  done = std::min<u64>(align_up(target, sizeof(__m128i)) - target, source.size());
  std::memcpy(target, source.data(), done);
  for (; done + sizeof(__m128i) <= source.size(); done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source.data() + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(target + done, source.data() + done, source.size() - done);
}

}  // namespace gpusort
