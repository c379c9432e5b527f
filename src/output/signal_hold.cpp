#include "output/signal_hold.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

#include "io/hidden_path.hpp"

namespace gpusort {
namespace {

constexpr std::array kHarmlessSignals = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH,
                                         SIGTSTP, SIGTTIN, SIGTTOU};
constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};

std::mutex hold_mutex;
unsigned hold_count = 0;
std::array<std::atomic<bool>, NSIG> held_signals;

void hold_signal(int number, siginfo_t* info, void* /*context*/) {
  const bool is_crash = info->si_code > 0 && std::ranges::count(kCrashSignals, number) > 0;
  if (!is_crash) return held_signals[number].store(true);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

struct sigaction action_of(int number) {
  struct sigaction action{};
  ::sigaction(number, nullptr, &action);
  return action;
}

}  // namespace

// A signal mask would apply only for this thread, so this installs handlers.
SignalHold::SignalHold() : abandoning_(hold_off_abandoning()) {
  const std::lock_guard lock(hold_mutex);
  if (hold_count++ > 0) return;
  struct sigaction holding{};
  holding.sa_sigaction = hold_signal;
  holding.sa_flags = SA_SIGINFO | SA_RESTART;
  for (int number = 1; number < NSIG; ++number) {
    if (std::ranges::count(kHarmlessSignals, number) == 0 &&
        action_of(number).sa_handler == SIG_DFL)
      ::sigaction(number, &holding, nullptr);
  }
}

SignalHold::~SignalHold() {
  const std::lock_guard lock(hold_mutex);
  if (--hold_count > 0) return;
  for (int number = 1; number < NSIG; ++number) {
    if (action_of(number).sa_sigaction == hold_signal) std::signal(number, SIG_DFL);
    if (held_signals[number].exchange(false)) ::kill(::getpid(), number);
  }
}

}  // namespace gpusort
