#include "io/mapping.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "base/memory.hpp"

namespace gpusort {
namespace {

// MADV_POPULATE_WRITE of Linux 5.14, and MADV_COLLAPSE of 6.1. Older headers lack them.
constexpr int kPopulateWrite = 23;
constexpr int kCollapse = 25;

}  // namespace

// A huge page must be aligned both in the file and in memory, so this maps at an aligned address
// within a larger area.
Mapping::Mapping(const File& file, u64 offset, u64 size)
    : file_(file),
      offset_(offset),
      area_bytes_(size + kHugePageBytes),
      area_(::mmap(nullptr, area_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
  if (area_ == MAP_FAILED) return;
  u8* aligned = align_up(static_cast<u8*>(area_), kHugePageBytes);
  if (::mmap(aligned, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.descriptor(),
             static_cast<off_t>(offset)) != MAP_FAILED) {
    data_ = aligned;
  }
}

Mapping::~Mapping() {
  if (area_ != MAP_FAILED) ::munmap(area_, area_bytes_);
}

bool Mapping::try_huge_pages(u64 begin, u64 end) const {
  begin = round_up(begin, kHugePageBytes);
  end = round_down(end, kHugePageBytes);
  if (data_ == nullptr || begin >= end) return true;
  // The kernel collapses only a range that has a page already.
  for (u64 page = begin; page < end; page += kHugePageBytes) file_.allocate(page, 1);
  u8* pages = data_ + (begin - offset_);
  const bool may_work = ::madvise(pages, end - begin, kCollapse) == 0 || errno == EAGAIN;
  ::madvise(pages, end - begin, MADV_DONTNEED);
  return may_work;
}

bool Mapping::try_write(u64 offset, Bytes bytes) const {
  if (data_ == nullptr) return false;
  const u64 skew = offset % kPageBytes;
  u8* pages = data_ + (offset - skew - offset_);
  if (::madvise(pages, skew + bytes.size(), kPopulateWrite) != 0) return false;
  copy_past_cache(pages + skew, bytes);
  ::madvise(pages, skew + bytes.size(), MADV_DONTNEED);  // Unmaps them. The file keeps the data.
  return true;
}

}  // namespace gpusort
