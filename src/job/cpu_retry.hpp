#pragma once

#include "base/errors.hpp"
#include "base/machine.hpp"
#include "base/notes.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// Returns `attempt()`. If a GPU fails in that, `options` do not insist on one, and `can_repeat()`,
/// this gives a note, sets `options` to the CPU, and makes a second attempt.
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
