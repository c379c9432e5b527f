#include "signals.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "gpusort/files.hpp"

namespace gpusort::cli {

void clean_up_on_signals() {
  sigset_t blocked{};
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  sigset_t watched{};
  sigemptyset(&watched);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU}) {
    struct sigaction action{};
    ::sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_DFL && sigismember(&blocked, number) == 0)
      sigaddset(&watched, number);
  }

  ::pthread_sigmask(SIG_BLOCK, &watched, nullptr);
  try {
    std::thread([watched] {
      int number = 0;
      while (::sigwait(&watched, &number) != 0) {
      }
      abandon_temporary_files();
      ::pthread_sigmask(SIG_UNBLOCK, &watched, nullptr);
      std::raise(number);
      std::_Exit(128 + number);  // PID 1 in a container is not ended by its own signals.
    }).detach();
  } catch (const std::system_error&) {
    ::pthread_sigmask(SIG_UNBLOCK, &watched, nullptr);
  }
}

}  // namespace gpusort::cli
