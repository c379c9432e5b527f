#include "io/page_cache.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/machine.hpp"

namespace gpusort {
namespace {

/// What `mincore` says of the page at `offset`.
bool is_resident(const File& file, u64 offset) {
  const u64 page = ::getpagesize();
  void* mapped = ::mmap(nullptr, page, PROT_READ, MAP_SHARED, file.descriptor(),
                        static_cast<off_t>(round_down(offset, page)));
  if (mapped == MAP_FAILED) return false;
  unsigned char state = 0;
  ::mincore(mapped, page, &state);
  ::munmap(mapped, page);
  return (state & 1U) != 0;
}

/// Whether the byte at `offset` can be read without blocking. A miss starts to read the page, so a
/// second probe at the same offset would mislead.
bool reads_at_once(const File& file, u64 offset) {
  u8 byte = 0;
  const iovec target{&byte, 1};
  return ::preadv2(file.descriptor(), &target, 1, static_cast<off_t>(offset), RWF_NOWAIT) == 1;
}

}  // namespace

bool is_mostly_cached(const File& file) {
  constexpr u64 kSamples = 16;
  const u64 size = file.status().st_size;
  const u64 step = size / kSamples;
  // In a file that this user neither owns nor may write, mincore calls every page resident, even
  // one far past the end.
  const bool hides_pages = is_resident(file, size + kGiB);
  const u64 first = hides_pages ? draw_token() % (step + 1) : step / 2;
  u64 cached = 0;
  for (u64 i = 0; i < kSamples; ++i)
    cached += (hides_pages ? reads_at_once : is_resident)(file, first + i * step) ? 1 : 0;
  return cached > kSamples / 2;
}

}  // namespace gpusort
