#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <new>
#include <utility>

#include "next_sort.hpp"
#include "parser.hpp"
#include "reports.hpp"
#include "run.hpp"
#include "setting_names.hpp"
#include "signals.hpp"

namespace {

constexpr int kFailure = 2;

/// Saves address space under `ulimit -v`. By default each thread takes 72 MiB, for its stack and a
/// malloc arena.
void save_addresses() {
  constexpr std::size_t kStackBytes = 1 << 20;
  ::mallopt(M_ARENA_MAX, 1);
  pthread_attr_t attributes{};
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kStackBytes);
  ::pthread_setattr_default_np(&attributes);
  ::pthread_attr_destroy(&attributes);
}

/// Once malloc has freed a large block, such as a decoder's window, it would keep twice that much.
void limit_kept_memory() {
  constexpr int kLargeBytes = 4 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kLargeBytes);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kLargeBytes);
}

void prepare_process() {
  if (rlimit limit{}; ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    save_addresses();
  limit_kept_memory();
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then gives an error, not a core dump.
  // Each hardware queue that CUDA sets up takes 10 ms, and two keep a sort's copies going.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", /*replace=*/0);
  // Fill the descriptors of closed standard streams. Otherwise a file could take one, and receive
  // what is meant for the stream.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) {
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace gpusort::cli;
  try {
    Command command = parse_command(std::vector<std::string>(argv + 1, argv + argc));
    if (program_name() == "sort") {
      // This comes first, so that the other program inherits nothing from us.
      if (depends_on_locale(command)) run_next_sort(command, argv);
      command.verbatim = true;
    }
    prepare_process();
    clean_up_on_signals();
    settle_inputs(command);
    // Parsing many file names leaves freed memory behind, which would still count as resident.
    ::malloc_trim(0);
    return run(std::move(command));
  } catch (const gpusort::Error& failure) {
    tell(failure.message(spell_as_flag));
  } catch (const std::bad_alloc&) {
    tell("out of memory; lower -S, or raise ulimit -v");
  } catch (const std::exception& failure) {
    tell(gpusort::printable(failure.what()));
  }
  return kFailure;
}
