// Decides which operation fails. The wrappers of system calls, allocations and the GPU ask it.
#pragma once

#include "base/types.hpp"

/// Starts the definition of the function that the linker calls in place of `symbol`, and declares
/// the original as `real_<name>`. CMakeLists.txt must list the symbol.
#define GPUSORT_WRAP_SYMBOL(symbol, Result, name, ...)   \
  Result real_##name(__VA_ARGS__) asm("__real_" symbol); \
  Result wrap_##name(__VA_ARGS__) asm("__wrap_" symbol); \
  Result wrap_##name(__VA_ARGS__)
#define GPUSORT_WRAP(Result, name, ...) GPUSORT_WRAP_SYMBOL(#name, Result, name, __VA_ARGS__)

namespace gpusort::test {

enum class Fault {
  kNone,
  kIoError,
  kNoSpace,
  kInterrupt,
  kShortTransfer,
  kFlippedBit,       ///< In what is read back from a temporary file.
  kFlippedInMemory,  ///< In what a GPU's copy or gather, or a compressor, has just written.
  kNoMemory,
  kDirectRefused,  ///< This and all later transfers with O_DIRECT fail with EINVAL.
  kGpuError,       ///< All later calls of the GPU fail too.
  kStop,           ///< The system call and all later ones do nothing, as if the process had died.
};

/// While it lives, `fault` strikes the operation of that number, from 0, among those that it can
/// strike on any thread. One at a time.
class Injection {
 public:
  Injection(Fault fault, u64 number);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();
};

/// Counts an operation that `fault` can strike, and returns whether it does.
[[nodiscard]] bool strikes(Fault fault);

/// Flips one bit of `bytes`, if `fault` strikes.
void perhaps_flip(Fault fault, MutableBytes bytes);

/// How many the last injection has counted.
[[nodiscard]] u64 operations_seen();

/// While it lives, no fault strikes this thread, which does the test's own work.
class Exemption {
 public:
  Exemption();
  Exemption(const Exemption&) = delete;
  Exemption& operator=(const Exemption&) = delete;
  ~Exemption();
};

}  // namespace gpusort::test
