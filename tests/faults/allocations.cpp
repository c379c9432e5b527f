// Faults in all that takes memory: the heap, mappings, and the stacks of threads.
#include <sys/mman.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <system_error>

#include "faults/injector.hpp"

namespace gpusort::test {

GPUSORT_WRAP(void*, mmap, void* at, size_t bytes, int access, int flags, int file, off_t offset) {
  if (!strikes(Fault::kNoMemory)) return real_mmap(at, bytes, access, flags, file, offset);
  errno = ENOMEM;
  return MAP_FAILED;
}

GPUSORT_WRAP_SYMBOL(
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE", void,
    start_thread, void* thread, void* state, void (*dependency)()) {
  if (strikes(Fault::kNoMemory)) throw std::system_error(EAGAIN, std::generic_category());
  real_start_thread(thread, state, dependency);
}

}  // namespace gpusort::test

// A sanitizer has its own of each form, and they do not mix with these.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  using namespace gpusort::test;
  return strikes(Fault::kNoMemory) ? nullptr : std::malloc(bytes > 0 ? bytes : 1);
}

void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void* operator new[](std::size_t bytes, const std::nothrow_t& tag) noexcept {
  return operator new(bytes, tag);
}

void* operator new[](std::size_t bytes) { return operator new(bytes); }

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
