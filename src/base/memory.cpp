#include "base/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/errors.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

constexpr u64 kHugePageBytes = 2 * kMiB;

}  // namespace

void MemoryMeter::add(u64 bytes) {
  const std::lock_guard lock(mutex_);
  expect(used_ + bytes <= limit_, "the plan stays within the memory budget");
  used_ += bytes;
  peak_ = std::max(peak_, used_);
}

void MemoryMeter::remove(u64 bytes) {
  const std::lock_guard lock(mutex_);
  used_ -= bytes;
}

void MemoryMeter::set_limit(u64 bytes) {
  const std::lock_guard lock(mutex_);
  limit_ = bytes;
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
    throw Error(ErrorCode::kOutOfMemory,
                "cannot allocate " + format_size(capacity) + " of memory; lower -S");
  }
  const auto address = reinterpret_cast<std::uintptr_t>(mapping_);
  set_data(static_cast<u8*>(mapping_) + (round_up(address, kHugePageBytes) - address));
}

HostRegion::~HostRegion() { ::munmap(mapping_, mapped_bytes_); }

u64 HostRegion::extend(u64 /*committed*/, u64 wanted) {
  if (wanted < kHugePageBytes) return wanted;
  if (!huge_) ::madvise(data(), round_down(capacity(), kHugePageBytes), MADV_HUGEPAGE);
  huge_ = true;
  return std::min(round_up(wanted, kHugePageBytes), capacity());
}

}  // namespace gpusort
