#include "floor/timing.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <system_error>

#include "common/system.hpp"
#include "floor/transfer.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

/// A rate is close to another if it is at least this share of it.
constexpr double kClose = 0.9;

int open_cold(const std::string& path) {
  const int fd = open(path.c_str(), O_RDONLY);
  if (fd >= 0) {
    fsync(fd);  // Dirty pages would stay in the cache.
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
  }
  return fd;
}

int open_unnamed(const std::string& folder) {
  std::string path = folder + "/gpusort-floor-XXXXXX";
  const int fd = mkstemp(path.data());
  if (fd >= 0) {
    unlink(path.c_str());
    fsync(fd);  // Settles what the file system still owes for the file before this one.
  }
  return fd;
}

/// Makes the buffer resident, in huge pages where there are any, and impossible to compress.
void prepare(char* buffer, std::size_t size) {
  madvise(buffer, size, MADV_HUGEPAGE);
  std::generate_n(reinterpret_cast<std::uint64_t*>(buffer), size / 8, std::mt19937_64());
}

Timing time_method(const Task& task, const Method& method, std::uint64_t bytes) {
  const std::size_t buffer_size = method.lanes * method.block_size;
  const Mapping buffer(buffer_size);
  prepare(buffer.data(), buffer_size);
  const bool reads = task.direction == Direction::kRead;
  const Descriptor file(reads ? open_cold(task.path) : open_unnamed(task.path), "open");
  if (method.direct && fcntl(file.get(), F_SETFL, O_DIRECT) != 0) fail("O_DIRECT");

  const auto start = std::chrono::steady_clock::now();
  perform({task.direction, method, file.get(), bytes, buffer.data()});
  if (!reads && fsync(file.get()) != 0) fail("fsync");
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {method, bytes, elapsed.count()};
}

/// The first use of memory or of disk blocks can be many times slower in a virtual machine, which
/// would count against whichever method came first. So that method is run once unrecorded.
Timing time_trial(const Task& task, const Method& method, std::uint64_t bytes, bool is_first) {
  if (is_first) time_method(task, method, bytes);
  return time_method(task, method, bytes);
}

/// A winner that falls behind its own trial may have met a stall, or won by luck. Then there is a
/// second try, which goes to the runner-up if that was close.
Timing time_final(const Task& task, const std::vector<Timing>& trials) {
  const Timing& winner = trials.front();
  if (winner.bytes == task.size) return winner;
  const Timing first = time_method(task, winner.method, task.size);
  if (first.rate() >= kClose * winner.rate()) return first;
  const bool was_close = trials.size() > 1 && trials[1].rate() >= kClose * winner.rate();
  const Timing second = time_method(task, was_close ? trials[1].method : winner.method, task.size);
  return second.seconds < first.seconds ? second : first;
}

}  // namespace

Contest hold_contest(const Task& task, std::uint64_t slice, unsigned threads) {
  const std::uint64_t bytes = std::min(slice, task.size);
  Contest contest{};
  for (const Method& method : methods_for(task.path, task.direction, threads)) {
    try {
      contest.trials.push_back(time_trial(task, method, bytes, contest.trials.empty()));
    } catch (const std::system_error& error) {
      contest.failures.push_back({method, error.what()});
    }
  }
  if (contest.trials.empty()) {
    throw std::runtime_error(printable(task.path) + ": " + contest.failures.back().cause);
  }
  std::ranges::sort(contest.trials, {}, &Timing::seconds);
  try {
    contest.best = time_final(task, contest.trials);
  } catch (const std::system_error& error) {
    throw std::runtime_error(printable(task.path) + ": " + error.what());
  }
  return contest;
}

}  // namespace gpusort::bench
