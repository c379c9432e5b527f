// Descriptors, threads and errors, for the benchmark programs.
#pragma once

#include <cerrno>
#include <functional>
#include <string_view>

namespace gpusort::bench {

/// Throws std::system_error. `subject` is a path or the name of a call.
[[noreturn]] void fail(std::string_view subject, int cause = errno);

/// Owns a file descriptor.
class Descriptor {
 public:
  /// Takes what a call such as `open` returned, and fails about `subject` if that is an error.
  Descriptor(int fd, std::string_view subject);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

/// Returns the number of CPUs that this process may run on.
[[nodiscard]] unsigned usable_cpus();

/// Calls `work(0)` to `work(count - 1)` at once. When all have ended, rethrows one's exception.
void on_threads(unsigned count, const std::function<void(unsigned)>& work);

}  // namespace gpusort::bench
