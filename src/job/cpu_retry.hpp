#pragma once

#include "base/errors.hpp"
#include "base/machine.hpp"
#include "base/notes.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// Returns `attempt()`. If that throws a GPU error, the backend is `kAuto` and `can_repeat()` is
/// true, this gives a note, switches `options` to the CPU, and tries once more.
template <class Attempt, class CanRepeat = bool (*)()>
auto retry_on_cpu(
    Options& options, const Attempt& attempt, CanRepeat can_repeat = [] { return true; }) {
  try {
    return attempt();
  } catch (const Error& failure) {
    if (failure.code() != ErrorCode::kGpu || options.backend() != BackendChoice::kAuto ||
        !can_repeat())
      throw;
    if (machine_has_gpu()) give_note(options, "sorting on the CPU: " + cause_of(failure));
  }
  options.set_backend(BackendChoice::kCpu);
  return attempt();
}

}  // namespace gpusort
