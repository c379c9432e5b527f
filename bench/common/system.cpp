#include "common/system.hpp"

#include <sched.h>
#include <unistd.h>

#include <future>
#include <system_error>
#include <vector>

#include "gpusort/text.hpp"

namespace gpusort::bench {

void fail(std::string_view subject, int cause) {
  throw std::system_error(cause, std::generic_category(), printable(subject));
}

Descriptor::Descriptor(int fd, std::string_view subject) : fd_(fd) {
  if (fd < 0) fail(subject);
}

Descriptor::~Descriptor() { close(fd_); }

unsigned usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

void on_threads(unsigned count, const std::function<void(unsigned)>& work) {
  std::vector<std::future<void>> threads(count);
  for (unsigned i = 0; i < count; ++i) threads[i] = std::async(std::launch::async, work, i);
  for (auto& thread : threads) thread.get();
}

}  // namespace gpusort::bench
