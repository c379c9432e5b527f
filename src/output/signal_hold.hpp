#pragma once

#include <shared_mutex>

namespace gpusort {

/// Defers fatal signals. While a SignalHold exists, no signal that can be caught ends the process,
/// and `abandon_temporary_files` waits. When the last SignalHold is destroyed, the signals that
/// came meanwhile are sent again. A signal that the program handles or ignores is left alone.
class SignalHold {
 public:
  SignalHold();
  SignalHold(const SignalHold&) = delete;
  SignalHold& operator=(const SignalHold&) = delete;
  ~SignalHold();

 private:
  std::shared_lock<std::shared_mutex> abandoning_;
};

}  // namespace gpusort
