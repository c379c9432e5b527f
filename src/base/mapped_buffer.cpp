#include "base/mapped_buffer.hpp"

#include <sys/mman.h>

#include <new>

#include "base/intrinsics.hpp"

namespace gpusort {

void MappedBuffer::resize(u64 size) {
  if (data_ != nullptr && size == size_) return;
  void* mapping = data_ == nullptr
                      ? ::mmap(nullptr, size + kReadSlack, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : ::mremap(data_, size_ + kReadSlack, size + kReadSlack, MREMAP_MAYMOVE);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<u8*>(mapping);
  size_ = size;
  if (size >= kHugePageBytes) ::madvise(data_, size + kReadSlack, MADV_HUGEPAGE);
}

void MappedBuffer::clear() {
  if (data_ != nullptr) ::munmap(data_, size_ + kReadSlack);
  data_ = nullptr;
  size_ = 0;
}

}  // namespace gpusort
